"""Reads one layer of the settings: a file, or the command line."""

from collections.abc import Iterable

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.settings.flags import BYPASS
from simulators.harness.formats.argv import Arguments
from simulators.harness.system import files
from simulators.harness.system.errors import Exit


class BadConfig(Exit):
    def __init__(self, problem: str, heading: str = "Error: ", setting: str = "") -> None:
        """`setting` is the dotted path of the one at fault, if the real CLI names it."""
        self.problem = f"{problem}\nin `{setting}`" if setting else problem
        self.setting = setting
        super().__init__(1, heading + self.problem)


def of_file(path: str) -> JsonObject:
    try:
        content = files.read_bytes(path)
        return _toml(content.decode("utf-8-sig")) if content else {}
    except UnicodeDecodeError as error:
        problem = f"invalid utf-8 sequence of {error.end - error.start} bytes from index {error.start}"
        raise BadConfig(f"Failed to read config file {path}: {problem}", "Error loading config.toml: ") from None
    except (OSError, ValueError) as error:
        raise BadConfig(f"{path}: {error}", "Error loading config.toml:\n") from None


def of_flags(arguments: Arguments, strict: bool) -> JsonObject:
    pairs = [_override(text) for text in arguments.all("--config")]
    if strict and pairs:
        from simulators.harness.codex.settings import complaints

        for path in complaints.unknown(nested(pairs)):
            if path[0] in ("mcp_servers", "model_providers", "plugins", "projects"):
                path[1] = "*"
            advice = "Use a dedicated flag or set the key in config.toml."
            raise BadConfig(f"unknown configuration field `{'.'.join(path)}` for -c/--config. {advice}")
    for flag, state in (("--enable", True), ("--disable", False)):
        for name in arguments.all(flag):
            if strict:
                from simulators.harness.codex.settings import features

                features.demand_known(name)
            pairs.append((f"features.{name}", state))
    for flag, key in (("--model", "model"), ("--sandbox", "sandbox_mode")):
        pairs += [(key, value) for value in arguments.all(flag)]
    if BYPASS in arguments:
        pairs += [("approval_policy", "never"), ("sandbox_mode", "danger-full-access")]
    return nested(pairs)


def nested(pairs: Iterable[tuple[str, Json]]) -> JsonObject:
    layer: JsonObject = {}
    for path, value in pairs:
        for key in reversed(path.split(".")):
            value = {key: value}
        layer = files.merged(layer, value)
    return layer


def _override(text: str) -> tuple[str, Json]:
    path, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not path:
        problem = "Empty key in override" if equals else "Invalid override (missing '=')"
        raise BadConfig(f"{problem}: {text}", "Error parsing -c overrides: ")
    try:
        return path, _toml(f"value = {value}")["value"]
    except ValueError:
        return path, value.strip("\"'")


def _toml(text: str) -> JsonObject:
    """Raises `ValueError`."""
    import tomllib  # It takes a while, and a run without settings is spared it.

    return tomllib.loads(text)
