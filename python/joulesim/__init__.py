"""Replays a cluster's accounting under other hosts and policies, and reports waits and energy.

    >>> result = joulesim.run("site.toml", set={"backfill.policy": "none"})
    >>> result.summary["wait_mean_s"], result.jobs

`fit`, `compare` and `sweep` run studies. A policy of your own is a function under `priority` or `frequency`, or a
subclass of `Priority`, `Backfill`, `Placement`, `Frequency` or `Sleep`.
"""

import os

from . import _core
from ._core import Cluster, Host, Job, Pool, Power, Queue, Run
from ._errors import InputError, InputWarning, PolicyError
from ._fit import Fit, fit
from ._parameters import parameter
from ._policies import Backfill, Frequency, Placement, Priority, Sleep, frequency, priority
from ._results import Comparison, Result
from ._studies import compare, load, load_sweep, run, sweep

__version__: str = _core.version
prefix: str = os.fsdecode(_core.prefix())  # For CMAKE_PREFIX_PATH, to build a C++ plug-in against this very package.

__all__ = [
    "Backfill",
    "Cluster",
    "Comparison",
    "Fit",
    "Frequency",
    "Host",
    "InputError",
    "InputWarning",
    "Job",
    "Placement",
    "PolicyError",
    "Pool",
    "Power",
    "Priority",
    "Queue",
    "Result",
    "Run",
    "Sleep",
    "compare",
    "fit",
    "frequency",
    "load",
    "load_sweep",
    "parameter",
    "prefix",
    "priority",
    "run",
    "sweep",
]
