"""Runs a .py plug-in, with modules of its own from its folder."""

import importlib
import os
import sys
from collections.abc import Iterable
from types import ModuleType

_folders: list[str] = []  # Those that were added to sys.path.
_neighbours: list[str] = []  # The modules that the last plug-in imported from its folder.


def _from_folder(folder: str, names: Iterable[str]) -> dict[str, str]:
    """Their files. A package with machine code is left out, since it cannot be imported twice."""
    files = {name: str(getattr(sys.modules[name], "__file__", None) or "") for name in names}
    packages = {name: name.partition(".")[0] for name in files}
    own = {
        package
        for name, package in packages.items()
        if files[name].startswith((os.path.join(folder, package, ""), os.path.join(folder, package + ".")))
    }
    own -= {packages[name] for name, file in files.items() if file and not file.endswith(".py")}
    return {name: file for name, file in files.items() if packages[name] in own}


def run_plugin(file: bytes) -> list[bytes]:
    """Runs the file as a module. Gives the files beside it that it imported, which no other plug-in shares."""
    path = os.fsdecode(file)
    folder = os.path.dirname(path)
    module = ModuleType("joulesim_plugin_" + os.path.splitext(os.path.basename(path))[0])
    module.__file__ = path
    sys.modules[module.__name__] = module
    while _neighbours:
        sys.modules.pop(_neighbours.pop(), None)
    sys.path[:] = [entry for entry in sys.path if entry not in _folders]
    if folder not in sys.path:
        sys.path.append(folder)
        _folders[:] = [folder, *(other for other in _folders if other != folder)]
    importlib.invalidate_caches()
    known = set(sys.modules)
    # Cached bytecode would hide an edit within the same second.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with open(path, "rb") as source:
            exec(compile(source.read(), path, "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = writes_none
        sys.path.extend([other for other in _folders if other not in sys.path])
        imported = _from_folder(folder, sorted(sys.modules.keys() - known))
        _neighbours.extend(imported)
    return [os.fsencode(name) for name in imported.values() if name]
