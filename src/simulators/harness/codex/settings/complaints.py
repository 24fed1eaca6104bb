"""What is amiss with the settings: what the real CLI complains of, and what the fake has to say that it lacks."""

import os
from collections.abc import Iterator, Sequence

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.settings import features
from simulators.harness.codex.settings.known_names import MEMBERS, SETTINGS, VARIABLES
from simulators.harness.runtime import Runtime

Layers = Sequence[tuple[str, JsonObject]]

_MOST_NAMED = 3
_MULTI_AGENT = (
    "`[features].multi_agent` is deprecated. It still controls the V1 fallback. `[agents].enabled = false` disables "
    "subagent tools even when the model selects a subagent version, unless `[features].multi_agent_v2` is enabled."
)
_SEARCH = (
    "is deprecated because web search is enabled by default.",
    'Set `web_search` to `"live"`, `"indexed"`, `"cached"`, or `"disabled"` at the top level (or under a profile) in '
    "config.toml if you want to override it.",
)
_RETIRED = {
    "use_legacy_landlock": (
        "is deprecated and will be removed soon.",
        "Remove this setting to stop opting into the legacy Linux sandbox behavior.",
    ),
    **dict.fromkeys(("web_search_cached", "web_search_request", "web_search"), _SEARCH),
}


def notice(runtime: Runtime, settings: JsonObject) -> None:
    runtime.notice(VARIABLES, runtime.env)
    runtime.notice(SETTINGS, settings)
    for name in features.lacking(settings.get("features", {})):
        runtime.not_modelled(f"the feature {name}")


def unknown(layer: JsonObject) -> Iterator[list[str]]:
    """The path of each setting that does not exist."""
    tree: JsonObject = {"features": dict.fromkeys(features.NAMES)}
    for name in SETTINGS.standings():
        *tables, last = name.split(".")
        branch = tree
        for table in tables:
            branch = branch.setdefault(table, {})
        branch[last] = dict.fromkeys(MEMBERS.get(name, "").split())
    return _strays(layer, tree)


def _strays(table: Json, known: JsonObject) -> Iterator[list[str]]:
    for name, value in table.items() if isinstance(table, dict) else ():
        if name not in known and "*" not in known:
            yield [name]
        elif below := known.get(name, known.get("*")):
            yield from ([name, *path] for path in _strays(value, below))


def at_start(layers: Layers, home: str) -> Iterator[str]:
    """`layers` are the files."""
    if any("multi_agent" in layer.get("features", ()) for _, layer in layers):
        yield _MULTI_AGENT
    lines = [
        f"  {'user' if os.path.dirname(path) == home else 'project'} ({path}): `{'.'.join(name)}` is ignored."
        for path, layer in layers
        for name in sorted(unknown(layer))
    ]
    if lines:
        count = f"{len(lines)} unrecognized configuration setting{'s' * (len(lines) > 1)}"
        rest = [f"  ... and {len(lines) - _MOST_NAMED} more ignored settings."] if len(lines) > _MOST_NAMED else []
        heading = f"Codex is ignoring {count}. Check for typos or deprecated settings."
        yield "\n".join([heading, *lines[:_MOST_NAMED], *rest])


def refusal(layers: Layers) -> str:
    """What `--strict-config` says of the first unknown setting in these files; empty when there is none."""
    for path, layer in layers:
        for name in unknown(layer):
            return f"{path}: unknown configuration field `{'.'.join(name)}`"
    return ""


def deprecations(settings: JsonObject) -> Iterator[tuple[str, str]]:
    """A summary, and the advice that goes with it."""
    given = {*settings.get("features", ()), *settings.keys() & {"experimental_use_unified_exec_tool"}}
    for old, new in features.RENAMED.items():
        if old in given:
            yield (
                f"`[features].{old}` is deprecated. Use `[features].{new}` instead.",
                f"Enable it with `--enable {new}` or `[features].{new}` in config.toml. "
                "See https://developers.openai.com/codex/config-basic#feature-flags for details.",
            )
    yield from ((f"`[features].{name}` {why}", advice) for name, (why, advice) in _RETIRED.items() if name in given)


def about_unstable(settings: JsonObject, path: str) -> Iterator[str]:
    switched_on = [name for name, state in settings.get("features", {}).items() if state is True]
    names = sorted(name for name in switched_on if features.FEATURES.get(name) == ("under development", False))
    if names and not settings.get("suppress_unstable_features_warning"):
        yield (
            f"Under-development features enabled: {', '.join(names)}. Under-development features are incomplete and "
            "may behave unpredictably. To suppress this warning, set `suppress_unstable_features_warning = true` in "
            f"{path}."
        )
