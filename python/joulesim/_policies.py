"""Policies as classes and functions, and their way into the engine's registry."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from types import MethodType
from typing import Any, ClassVar, NamedTuple, TypeVar

from . import _core
from ._core import Cluster, Host, Job, Pool, Power, Queue, Run
from ._parameters import Parameter

Methods = dict[str, Callable[..., Any]]
Maker = Callable[[Cluster, dict[str, Any]], Methods]
Function = TypeVar("Function", bound=Callable[..., float])

METHODS = {
    "priority": "score",
    "backfill": "schedule",
    "placement": "place",
    "frequency": "choose",
    "sleep": "decide",
}


class Declaration(NamedTuple):
    decision: str
    name: str
    help: str
    parameters: dict[str, Parameter]
    fixed: bool
    uses_tags: bool
    make: Maker
    origin: str
    code: object  # The class or function.
    is_lent: bool = False  # Its name is only that of one call, to which it was given in place of a name.

    def register(self) -> None:
        key = os.fsencode(f"{self.decision} {self.name} {self.origin}")
        _core.declare(self, os.fsencode(self.origin), key)
        replaces = key in makers
        makers[key] = self.make
        if not _core.loads_plugin():
            defined[self.decision, self.name] = self
        elif replaces:
            defined.pop((self.decision, self.name), None)


makers: dict[bytes, Maker] = {}  # The engine looks here at the start of a run.
defined: dict[tuple[str, str], Declaration] = {}  # By decision and name, those in force that are of no plug-in.


def _help_of(policy: object) -> str:
    return " ".join((policy.__doc__ or "").strip().split("\n\n")[0].split())


def _origin_of(policy: object) -> str:
    """A policy replaces one of its name from the same place, as when a notebook's cell is run again."""
    file = getattr(sys.modules.get(policy.__module__), "__file__", None)
    return os.path.realpath(file) if isinstance(file, str) else policy.__module__


class Policy:
    """What all five kinds share. Each run makes one object, and sets `cluster` and the parameters before __init__.

    A subclass that makes the decision is a policy, unless its name begins with an underscore. Its name is the class's
    in snake_case, or the one given as in `class Mine(Priority, name="other")`.
    """

    cluster: Cluster
    uses_tags: ClassVar[bool] = False  # True gives every job an energy tag, for Job.prediction.
    fixed: ClassVar[bool] = False  # True if its score or frequency for a job never changes, which is much faster.
    _decision: ClassVar[str]
    _declaration: ClassVar[Declaration]

    def __init_subclass__(cls, name: str | None = None) -> None:
        if cls.__module__ == __name__:
            return
        if not cls._overrides(METHODS[cls._decision]):
            if cls.__name__.startswith("_"):
                return
            raise TypeError(f"{cls.__name__} has no method {METHODS[cls._decision]}(), which makes its decision")
        members = {key: value for base in reversed(cls.__mro__) for key, value in vars(base).items()}
        cls._declaration = Declaration(
            cls._decision,
            name or re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower(),
            _help_of(cls),
            {key: value for key, value in members.items() if isinstance(value, Parameter)},
            cls.fixed,
            cls.uses_tags,
            cls._make,
            _origin_of(cls),
            cls,
        )
        if not cls.__name__.startswith("_"):
            cls._declaration.register()

    @classmethod
    def _overrides(cls, method: str) -> bool:
        return getattr(getattr(cls, method), "__module__", None) != __name__

    @classmethod
    def _make(cls, cluster: Cluster, values: dict[str, Any]) -> Methods:
        policy = cls.__new__(cls)
        vars(policy).update(values, cluster=cluster)
        fields = getattr(cls, "__dataclass_fields__", ())
        cls.__init__(policy, **{name: value for name, value in values.items() if name in fields})
        names = (METHODS[cls._decision], "on_submit", "on_start", "on_end")
        return {name: getattr(policy, name) for name in names if cls._overrides(name)}

    def on_submit(self, job: Job) -> None:
        """The job has just come."""

    def on_start(self, run: Run) -> None:
        """The job has just been given its hosts."""

    def on_end(self, run: Run) -> None:
        """The job has ended, was killed or was requeued. Its hosts are free."""


class Priority(Policy):
    """Who goes first."""

    _decision = "priority"

    def score(self, job: Job) -> float:
        """The highest goes first, and equal ones by submission. It is asked anew at each instant, unless `fixed`."""
        raise NotImplementedError


class Backfill(Policy):
    """Who may pass whom."""

    _decision = "backfill"

    def schedule(self, queue: Queue) -> None:
        """Starts those jobs that should start now. It is called after each event at which one might."""
        raise NotImplementedError


class Placement(Policy):
    """Where."""

    _decision = "placement"

    def place(self, job: Job, hosts: list[Host]) -> Iterable[Host]:
        """Orders `hosts`, the awake ones with room for some of the job. It takes what fits of each in turn."""
        raise NotImplementedError


class Frequency(Policy):
    """How fast."""

    _decision = "frequency"

    def choose(self, job: Job, pool: Pool) -> float:
        """One of `pool.frequencies`. It is asked for each pool, whenever the job might start."""
        raise NotImplementedError


class Sleep(Policy):
    """Which hosts are awake."""

    _decision = "sleep"

    def decide(self, power: Power) -> None:
        """Sends hosts to sleep, or wakes them. It is called after each scheduling pass."""
        raise NotImplementedError


def _of_function(decision: str, function: Any) -> Declaration:
    if decision not in ("priority", "frequency") or not hasattr(function, "__code__"):
        kinds = "a function or " if decision in ("priority", "frequency") else ""
        raise TypeError(f"a {decision} policy is a name, or {kinds}a subclass of joulesim.{decision.title()}")
    code = function.__code__
    wanted = "job" if decision == "priority" else "job, pool"
    extra = code.co_argcount - isinstance(function, MethodType) - len(wanted.split(","))
    keywords = code.co_varnames[code.co_argcount:code.co_argcount + code.co_kwonlyargcount]
    defaults = function.__kwdefaults__ or {}
    if extra not in (0, 1) or function.__defaults__ or set(keywords) != set(defaults):
        raise TypeError(
            f"{function.__name__} must take ({wanted}) or ({wanted}, cluster). "
            f"Parameters follow a * and have defaults, as in ({wanted}, *, weight=1.0)"
        )

    def make(cluster: Cluster, values: dict[str, Any]) -> Methods:
        bound = partial(function, **values) if values else function
        return {METHODS[decision]: (lambda *subjects: bound(*subjects, cluster)) if extra else bound}

    parameters = {key: value if isinstance(value, Parameter) else Parameter(value) for key, value in defaults.items()}
    name = function.__name__.strip("<>")
    help, origin = _help_of(function), _origin_of(function)
    return Declaration(decision, name, help, parameters, not extra, False, make, origin, function)


def declaration_of(decision: str, policy: object) -> Declaration:
    """For a class or function that is given in place of a policy's name."""
    if not (isinstance(policy, type) and issubclass(policy, Policy)):
        return _of_function(decision, policy)
    if policy._decision != decision:
        raise TypeError(f"{policy.__name__} is a {policy._decision} policy, and no {decision} policy")
    return policy._declaration


def priority(function: Function) -> Function:
    """Makes `function(job)` a priority policy of its name: the job with the highest result goes first.

    It is asked once for each job. `function(job, cluster)` is asked anew for every waiting job at each instant.
    Keyword-only arguments are parameters.
    """
    _of_function("priority", function).register()
    return function


def frequency(function: Function) -> Function:
    """Makes `function(job, pool)` or `function(job, pool, cluster)` a frequency policy of its name.

    It returns one of `pool.frequencies`. Keyword-only arguments are parameters.
    """
    _of_function("frequency", function).register()
    return function
