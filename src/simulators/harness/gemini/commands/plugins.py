"""`gemini extensions`. Like the real ones, these print on stderr. A `ValueError` is a refusal."""

import json
import os
import shutil

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments, Flag
from simulators.harness.gemini.commands import validation
from simulators.harness.gemini.commands.subcommand import Subcommand, is_confirmed
from simulators.harness.gemini.settings import plugins, skills
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.plugins import Extension
from simulators.harness.gemini.store.transcript import hashed
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

_REMOTE = ("http://", "https://", "git@", "sso://", "github:", "gitlab:", "ssh://")


def _install(config: Config, arguments: Arguments) -> None:
    source = arguments.positionals[0]
    if source.startswith(_REMOTE):
        config.runtime.not_modelled("installing an extension from a repository")
        raise Exit(1)
    if "--ref" in arguments or "--auto-update" in arguments:
        raise ValueError("--ref and --auto-update are not applicable for local extensions.")
    extension = _candidate(config, arguments)
    if "--consent" not in arguments and not _asked(config, extension):
        raise ValueError(f'Installation cancelled for "{extension.name}".')
    _add(config, extension, "local")
    _say(config, f'Extension "{extension.name}" installed successfully and enabled.')


def _link(config: Config, arguments: Arguments) -> None:
    extension = _candidate(config, arguments)
    if "--consent" not in arguments and not (os.isatty(0) and _asked(config, extension)):
        raise ValueError(f'Installation cancelled for "{extension.name}".')
    _add(config, extension, "link")
    _say(config, f'Extension "{extension.name}" linked successfully and enabled.')


def _uninstall(config: Config, arguments: Arguments) -> None:
    extensions = plugins.installed(config)
    if not arguments.positionals and "--all" not in arguments:
        raise ValueError(
            "Please include at least one extension name to uninstall as a positional argument, or use the --all flag."
        )
    problems = []
    for name in [each.name for each in extensions] if "--all" in arguments else dict.fromkeys(arguments.positionals):
        named = (each for each in extensions if name.lower() in (each.name.lower(), _source(each).lower()))
        if extension := next(named, None):
            _remove(config, extension)
            _say(config, f'Extension "{name}" successfully uninstalled.')
        else:
            problems.append(f'Failed to uninstall "{name}": Extension not found.')
    if problems:
        raise ValueError("\n".join(problems))


def _list(config: Config, arguments: Arguments) -> None:
    extensions = plugins.installed(config)
    if arguments.last("--output-format") == "json":
        _say(config, json.dumps([_as_json(config, each) for each in extensions], indent=2, ensure_ascii=False))
    else:
        _say(config, "\n\n".join(_as_text(config, each) for each in extensions) or "No extensions installed.")


def _update(config: Config, arguments: Arguments) -> None:
    """A copied extension follows its source folder when the version there has changed."""
    name = "".join(arguments.positionals[:1])
    if not name and "--all" not in arguments:
        raise ValueError("Either an extension name or --all must be provided")
    chosen = [each for each in plugins.installed(config) if name in ("", each.name)]
    pairs = [(old, Extension(config, _source(old))) for old in chosen if old.install.get("type") == "local"]
    outdated = [(old, new) for old, new in pairs if new.version != old.version]
    for old, new in outdated:
        shutil.rmtree(old.folder)
        _place(new, old.folder, "local")
        _say(config, f'Extension "{old.name}" successfully updated: {old.version} → {new.version}.')
    if name and not outdated:
        _say(config, f'Extension "{name}" {"is already up to date" if chosen else "not found"}.')
    elif not outdated:
        _say(config, "No extensions to update.")


def _enable(config: Config, arguments: Arguments) -> None:
    name, scope = _switch(config, arguments, enabled=True), arguments.last("--scope")
    where = f'for scope "{scope}"' if scope else "in all scopes"
    _say(config, f'Extension "{name}" successfully enabled {where}.')


def _disable(config: Config, arguments: Arguments) -> None:
    name = _switch(config, arguments, enabled=False)
    _say(config, f'Extension "{name}" successfully disabled for scope "{arguments.last("--scope", "User")}".')


def _validate(config: Config, arguments: Arguments) -> None:
    extension = Extension(config, os.path.abspath(arguments.positionals[0]))
    if warnings := list(validation.warnings(extension)):
        _say(config, "\n  - ".join(["Validation warnings:", *warnings]))
    if errors := list(validation.errors(extension)):
        _say(config, "\n  - ".join(["Validation failed with the following errors:", *errors]))
        raise ValueError("Extension validation failed.")
    _say(config, f"Extension {arguments.positionals[0]} has been successfully validated.")


def _candidate(config: Config, arguments: Arguments) -> Extension:
    source = os.path.realpath(arguments.positionals[0])
    if config.runtime.home.is_off_limits(source) or not os.path.exists(source):
        raise ValueError("Install source not found.")
    if "--consent" in arguments:
        _say(config, "You have consented to the following:\nThe extension you are about to install can run any code.")
    extension = Extension(config, source)
    if extension.manifest.get("settings") and "--skip-settings" not in arguments:
        config.runtime.not_modelled("asking for an extension's settings")
    if any(other.name == extension.name for other in plugins.installed(config)):
        raise ValueError(f'Extension "{extension.name}" is already installed. Please uninstall it first.')
    return extension


def _asked(config: Config, extension: Extension) -> bool:
    _say(config, f'Installing extension "{extension.name}".')
    return is_confirmed(config)


def _add(config: Config, extension: Extension, kind: str) -> None:
    _place(extension, os.path.join(plugins.root(config), extension.name), kind)
    _override(config, extension.name, config.home, enabled=True)


def _place(extension: Extension, folder: str, kind: str) -> None:
    if kind == "local":
        # The home may be inside the source, and must not be copied into itself.
        def own_copy(parent: str, names: list[str]) -> list[str]:
            return [name for name in names if os.path.join(parent, name) == os.path.realpath(folder)]

        shutil.copytree(extension.path, folder, symlinks=True, ignore=own_copy, dirs_exist_ok=True)
    record = json.dumps({"source": extension.path, "type": kind}, indent=2)
    files.write_text(os.path.join(folder, plugins.INSTALL_RECORD), record)


def _remove(config: Config, extension: Extension) -> None:
    (os.remove if os.path.islink(extension.folder) else shutil.rmtree)(extension.folder)
    files.update_object(plugins.enablement_file(config), lambda table: table.pop(extension.name, None))


def _switch(config: Config, arguments: Arguments, enabled: bool) -> str:
    name, scope = arguments.positionals[0], arguments.last("--scope", "user")
    if scope.lower() not in ("user", "workspace"):
        raise ValueError(f"Invalid scope: {scope}. Please use one of user, workspace.")
    if all(extension.name != name for extension in plugins.installed(config)):
        raise ValueError(f"Extension with name {name} does not exist.")
    _override(config, name, config.home if scope.lower() == "user" else config.cwd, enabled)
    return name


def _override(config: Config, name: str, folder: str, enabled: bool) -> None:
    """It replaces the overrides for that folder and those below it."""
    prefix = os.path.join(folder, "")

    def change(table: JsonObject) -> None:
        kept = [rule for rule in lenient.entries(table, name, "overrides") if not rule.lstrip("!").startswith(prefix)]
        table[name] = {"overrides": [*kept, f"{'' if enabled else '!'}{prefix}*"]}

    files.update_object(plugins.enablement_file(config), change)


def _as_text(config: Config, extension: Extension) -> str:
    for_user, here = (plugins.is_enabled(config, extension.name, folder) for folder in (config.home, config.cwd))
    lines = [
        f"{'✓' if here else '✗'} {extension.name} ({extension.version})",
        f" ID: {_id(extension)}",
        f" name: {hashed(extension.name)}",
        f" Path: {extension.path}",
        *([f" Source: {_source(extension)} (Type: {extension.install.get('type')})"] if extension.install else []),
        f" Enabled (User): {json.dumps(for_user)}",
        f" Enabled (Workspace): {json.dumps(here)}",
    ]
    lists = {
        "Context files": extension.context_files,
        "MCP servers": list(extension.servers),
        "Excluded tools": extension.excluded_tools,
        "Agent skills": [f"{skill.name}: {skill.description}" for skill in _skills(extension)],
    }
    return "\n".join([*lines, *("\n  ".join([f" {title}:", *items]) for title, items in lists.items() if items)])


def _as_json(config: Config, extension: Extension) -> JsonObject:
    optional = {
        "installMetadata": extension.install,
        "mcpServers": extension.servers,
        "excludeTools": extension.excluded_tools,
        "hooks": extension.hooks,
    }
    return {
        "name": extension.name,
        "version": extension.version,
        "path": extension.path,
        "contextFiles": extension.context_files,
        **{key: value for key, value in optional.items() if value},
        "isActive": plugins.is_enabled(config, extension.name, config.cwd),
        "id": _id(extension),
        "resolvedSettings": [],
        "skills": [
            {
                "name": skill.name,
                "description": skill.description,
                "location": skill.path,
                "body": skill.body,
                "extensionName": extension.name,
            }
            for skill in _skills(extension)
        ],
        "agents": [],
    }


def _skills(extension: Extension) -> list[skills.Skill]:
    return list(skills.in_folder(os.path.join(extension.path, "skills")))


def _source(extension: Extension) -> str:
    return lenient.text(extension.install, "source")


def _id(extension: Extension) -> str:
    return hashed(_source(extension) or extension.name)


def _say(config: Config, text: str) -> None:
    config.runtime.console.err(f"{text}\n")


_CONSENT = Flag("--consent", "Do not ask for confirmation")
_SCOPE = Flag("--scope SCOPE", "user or workspace")
COMMANDS = {
    "install": Subcommand(
        "<source>",
        "Copy an extension from a local folder",
        _install,
        _CONSENT,
        Flag("--ref REF", "The git ref, for a repository"),
        Flag("--auto-update", "Keep it up to date, for a repository"),
        Flag("--pre-release", "Take pre-releases too", "ignored"),
        Flag("--skip-settings", "Do not ask for its settings"),
    ),
    "uninstall": Subcommand("[names..]", "Remove extensions", _uninstall, Flag("--all", "Remove them all")),
    "list": Subcommand(
        "", "List the extensions", _list, Flag("-o --output-format FORMAT", "text or json", choices=("text", "json"))
    ),
    "update": Subcommand("[name]", "Copy a newer version from its folder", _update, Flag("--all", "Update them all")),
    "disable": Subcommand("<name>", "Switch an extension off", _disable, _SCOPE),
    "enable": Subcommand("<name>", "Switch it on", _enable, _SCOPE),
    "link": Subcommand("<path>", "Use an extension where it is", _link, _CONSENT),
    "new": Subcommand("<path> [template]", "Not modelled", None),
    "validate": Subcommand("<path>", "Check an extension's manifest", _validate),
    "config": Subcommand("[name] [setting]", "Not modelled", None, _SCOPE),
}
