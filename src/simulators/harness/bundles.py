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
from types import CodeType, ModuleType
from typing import Any

_OURS = "simulators."
_PACKAGE_FILE = "/__init__.py"
# This module's own say which classes these are. `importlib` would take longer to import than a bundle to read.
_SPEC: Any = __spec__
_ModuleSpec, _SourceFileLoader = type(_SPEC), type(_SPEC.loader)

_Stamp = tuple[int, int, int]
_Entry = tuple[str, _Stamp, CodeType]
"""A module's name, the state of its source, and its code."""


def load(bundle: str, modules: Sequence[str]) -> None:
    """Only while the process has one thread, since a module can be seen before it has run."""
    path = os.path.join(os.path.dirname(_SPEC.cached), f"{bundle}.{sys.implementation.cache_tag}.bundle")
    loaded = _loaded()
    purpose = sys.version, sys.flags.optimize, _stamp(__file__), __file__, loaded, list(modules)
    if entries := _read(path, purpose):
        _run(entries)
        return
    for name in modules:
        __import__(name)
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
    module, spec = ModuleType(name), _ModuleSpec(name, _SourceFileLoader(name, source), origin=source)
    if source.endswith(_PACKAGE_FILE):
        module.__path__ = spec.submodule_search_locations = [source.removesuffix(_PACKAGE_FILE)]
    module.__spec__, module.__file__, module.__loader__, module.__package__ = spec, source, spec.loader, spec.parent
    return module


def _write(path: str, purpose: Any, names: list[str]) -> None:
    specs: list[Any] = [sys.modules[name].__spec__ for name in names]
    draft = f"{path}.{os.urandom(4).hex()}"
    try:
        with open(draft, "xb") as file:
            entries = [(spec.name, _stamp(spec.origin), spec.loader.get_code(spec.name)) for spec in specs]
            marshal.dump((purpose, entries), file)
        os.replace(draft, path)
    except OSError:
        with suppress(OSError):
            os.unlink(draft)
