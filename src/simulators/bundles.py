"""Imports some modules, and all of ours that they import, from one file of compiled code.

A fake needs over a hundred small modules, and Python takes longer to find and set up each one than to run it. A bundle
lies with Python's own compiled files, and like them counts only while every source is unchanged. One that cannot be
read or written only costs time.
"""

import marshal
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

_OURS = "simulators."
_PACKAGE_FILE = f"{os.sep}__init__.py"
_FOLDER = os.path.dirname(str(__spec__.cached))

_Stamp = tuple[int, int, int]
_Entry = tuple[str, _Stamp, CodeType]
"""A module's name, the state of its source, and its code."""


def load(bundle: str, modules: Sequence[str]) -> None:
    """Name them without `simulators.`. No other thread may be importing: a module can be seen before it has run."""
    path = os.path.join(_FOLDER, f"{bundle}.{sys.implementation.cache_tag}.bundle")
    loaded = _loaded()
    purpose = sys.version, sys.flags.optimize, _stamp(__file__), __file__, loaded, list(modules)
    if entries := _read(path, purpose):
        _run(entries)
        return
    for name in modules:
        __import__(_OURS + name)
    if not sys.dont_write_bytecode:
        _write(path, purpose, [name for name in _loaded() if name not in loaded])


def _loaded() -> list[str]:
    """Python lists a module once it has run, and so after all that it imports."""
    return [name for name in sys.modules if name.startswith(_OURS)]


def _stamp(source: str) -> _Stamp:
    # An installer may set the time of the content, but not that of the inode.
    status = os.stat(source)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _read(path: str, purpose: object) -> list[_Entry]:
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        made_for, entries = marshal.loads(file.read())
        if made_for == purpose and all(_stamp(code.co_filename) == stamp for _, stamp, code in entries):
            return list(entries)
    return []


def _run(entries: list[_Entry]) -> None:
    # A package runs after the modules that it imports, which must find it all the same.
    sys.modules.update({name: _empty_module(name, code.co_filename) for name, _, code in entries})
    for name, _, code in entries:
        package, _, last = name.rpartition(".")
        sys.audit("import", name, code.co_filename, sys.path, sys.meta_path, sys.path_hooks)
        exec(code, vars(sys.modules[name]))
        setattr(sys.modules[package], last, sys.modules[name])


def _empty_module(name: str, source: str) -> ModuleType:
    module, spec = ModuleType(name), ModuleSpec(name, SourceFileLoader(name, source), origin=source)
    if source.endswith(_PACKAGE_FILE):
        module.__path__ = spec.submodule_search_locations = [source.removesuffix(_PACKAGE_FILE)]
    module.__spec__, module.__file__, module.__loader__, module.__package__ = spec, source, spec.loader, spec.parent
    return module


def _write(path: str, purpose: Any, names: list[str]) -> None:
    sources = {name: str(sys.modules[name].__file__) for name in names}
    draft = f"{path}.{os.urandom(4).hex()}"
    try:
        with open(draft, "xb") as file:
            entries = [(name, _stamp(at), SourceFileLoader(name, at).get_code(name)) for name, at in sources.items()]
            marshal.dump((purpose, entries), file)
        os.replace(draft, path)
    except OSError:
        with suppress(OSError):
            os.unlink(draft)
