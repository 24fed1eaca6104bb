"""`claude plugin validate`: the mistakes that authors commonly make, with the real CLI's verdict."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from simulators.conversation import Json, JsonObject
from simulators.harness.claude.commands.subcommand import Context
from simulators.harness.claude.settings import config, front_matter, surface
from simulators.harness.claude.settings.definitions import files_of
from simulators.harness.formats import lenient
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

Finding = tuple[Literal["error", "warning"], str]
Report = tuple[str, str, list[Finding]]
"""What kind of file it is, its path, and what is wrong with it."""

_MARKS = {"error": "✘", "warning": "⚠"}
_JSON_NAMES = {str: "string", dict: "object", list: "array", bool: "boolean", int: "number", float: "number"}
_PLUGIN_TYPES = {"name": str, "version": str, "description": str, "author": dict, "keywords": list, "repository": str}
_MARKET_TYPES = {"name": str, "owner": dict, "plugins": list}
_EXPECTED = {"version": "No version specified.", "description": "No description provided."}
_EXPECTED["author"] = "No author information provided."


def validate(call: Context) -> None:
    path = call.config.absolute(call.arguments.positionals[0])
    if not call.config.may_use(path):
        raise Exit(1, f"sim: the fake claude stays out of the account's own CLI folders: {path}")
    reports = list(_reports(path))
    for kind, place, findings in [reports[0], *(report for report in reports[1:] if report[2])]:
        call.say(f"Validating {kind}: {place}", "")
        for level, mark in _MARKS.items():
            if found := [f"  ❯ {text}" for own, text in findings if own == level]:  # noqa: RUF001
                call.say(f"{mark} Found {len(found)} {level}{'s' * (len(found) > 1)}:", "", *found, "")
    levels = {level for _, _, findings in reports for level, _ in findings}
    if "error" in levels or (levels and "--strict" in call.arguments):
        call.say("✘ Validation failed" + ("" if "error" in levels else " (--strict treats warnings as errors)"))
        raise Exit(1)
    call.say("✔ Validation passed" + (" with warnings" if levels else ""))


def _reports(path: str) -> Iterator[Report]:
    inside = [os.path.join(path, ".claude-plugin", name) for name in ("marketplace.json", "plugin.json")]
    manifest = next(filter(os.path.isfile, [*inside, path]), "")
    root = os.path.dirname(os.path.dirname(manifest)) if manifest else path
    if os.path.basename(manifest) == "marketplace.json":
        yield "marketplace manifest", manifest, _of_json(manifest, _of_market)
    elif manifest:
        yield "plugin manifest", manifest, _of_json(manifest, lambda fields: _of_plugin(fields, root))
        yield from _of_parts(root)
    elif parts := list(_of_parts(root)):
        yield from parts
    elif os.path.isdir(path):
        expected = "Expected .claude-plugin/marketplace.json or .claude-plugin/plugin.json"
        yield "plugin manifest", path, [("error", f"directory: No manifest found in directory. {expected}")]
    else:
        yield "plugin manifest", path, [("error", f"file: File not found: {path}")]


def _of_json(path: str, check: Callable[[JsonObject], Iterator[Finding]]) -> list[Finding]:
    try:
        document = files.read_object(path)
    except (ValueError, RecursionError) as error:
        return [("error", f"json: Invalid JSON syntax: {error}")]
    return list(check(document))


def _of_types(fields: JsonObject, types: Mapping[str, type], *required: str) -> Iterator[Finding]:
    for key, kind in types.items():
        if (key in fields or key in required) and not isinstance(fields.get(key), kind):
            given = _JSON_NAMES.get(type(fields[key]), "null") if key in fields else "undefined"
            yield "error", f"{key}: Invalid input: expected {_JSON_NAMES[kind]}, received {given}"


def _of_path(key: str, path: str) -> Iterator[Finding]:
    if ".." in path.split("/"):
        yield "error", f'{key}: Path contains "..": {path}'
    elif path != "." and not path.startswith("./"):
        yield "error", f'{key}: Invalid string: must start with "./"'


def _of_plugin(fields: JsonObject, root: str) -> Iterator[Finding]:
    yield from _of_types(fields, _PLUGIN_TYPES, "name")
    if " " in (name := lenient.text(fields, "name")):
        yield "error", "name: Plugin name cannot contain spaces."
    elif name and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        yield "warning", f'name: Plugin name "{name}" is not kebab-case.'
    for key in ("commands", "agents", "skills", "hooks", "mcpServers"):
        for path in lenient.file_names(fields, key):
            is_there = os.path.exists(os.path.join(root, path))
            yield from list(_of_path(key, path)) or ([] if is_there else [("error", f"{key}: Path not found: {path}.")])
    yield from (("warning", f"{key}: Unknown field '{key}'.") for key in fields if not surface.PLUGIN_KEYS.knows(key))
    yield from (("warning", f"{key}: {lack}") for key, lack in _EXPECTED.items() if key not in fields)


def _of_market(fields: JsonObject) -> Iterator[Finding]:
    yield from _of_types(fields, _MARKET_TYPES, *_MARKET_TYPES)
    entries = lenient.objects(fields, "plugins")
    for index, entry in enumerate(entries):
        source: Json = entry.get("source")
        if not lenient.text(entry, "name") or not isinstance(source, str | dict):
            yield "error", f"plugins.{index}: Invalid input: a plugin needs a name and a source"
        elif [other.get("name") for other in entries].count(entry["name"]) > 1:
            yield "error", f'plugins[{index}].name: Duplicate plugin name "{entry["name"]}" found in marketplace'
        if isinstance(source, str):
            yield from _of_path(f"plugins.{index}.source", source)
    if not (fields.get("description") or lenient.text(lenient.mapping(fields, "metadata"), "description")):
        yield "warning", "description: No marketplace description provided."


def _of_parts(root: str) -> Iterator[Report]:
    for kind in ("skills", "agents", "commands"):
        for path in files_of(kind, os.path.join(root, kind)):
            yield kind[:-1], path, list(_of_front_matter(files.read_optional(path) or ""))
    if os.path.isfile(path := os.path.join(root, "hooks", "hooks.json")):
        yield "hooks", path, _of_json(path, _of_hooks)


def _of_front_matter(text: str) -> Iterator[Finding]:
    fields, body = front_matter.split(text)
    if body == text:
        yield "warning", "frontmatter: No frontmatter block found."
    elif not fields and text.removeprefix("---").partition("\n---")[0].strip():
        yield "error", "frontmatter: YAML frontmatter failed to parse"
    elif "description" not in fields:
        yield "warning", "description: No description in frontmatter."


def _of_hooks(document: JsonObject) -> Iterator[Finding]:
    yield from _of_types(document, {"hooks": dict}, "hooks")
    for event, groups in lenient.mapping(document, "hooks").items():
        if not surface.HOOK_EVENTS.knows(event):
            yield "warning", f"hooks: hooks.{event}: unknown hook event; entry ignored at runtime"
        elif not config.is_loadable(groups):
            yield "error" if event in config.GUARDS else "warning", f"hooks: hooks.{event}: a hook is malformed"
