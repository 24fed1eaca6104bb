"""Rules from TOML policy files."""

import os
import tomllib
from collections.abc import Iterator

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.policy.rules import ALLOW, ASK, DENY, EXTENSION_TIER, Rule, prefix_pattern
from simulators.harness.gemini.settings import surface
from simulators.harness.gemini.settings.config import Config
from simulators.harness.system import files

_PRIORITIES = 1000


def read(place: str, tier: int, config: Config) -> Iterator[Rule]:
    """From a file, or from each one in a folder. A file with a mistake is reported and left out whole."""
    paths = [os.path.join(place, name) for name in sorted(os.listdir(place))] if os.path.isdir(place) else [place]
    for path in (path for path in paths if path.endswith(".toml")):
        try:
            document = tomllib.loads(files.read_optional(path) or "")
            config.runtime.notice(surface.POLICY_KEYS, document)
            entries = lenient.objects(document, "rule")
            rules = [_rule(entry, tier) for entry in entries if entry.get("interactive") in (None, config.is_attended)]
        except (ValueError, OSError) as error:
            config.runtime.console.err(f"Policy file error in {os.path.basename(path)}:\n  {error}\n")
            continue
        # An extension may only make the policy stricter.
        yield from (rule for rule in rules if tier != EXTENSION_TIER or rule.decision != ALLOW)


def _rule(entry: JsonObject, tier: int) -> Rule:
    tools, priority = lenient.entries(entry, "toolName"), lenient.typed(entry, "priority", default=-1)
    if not tools or entry.get("decision") not in (ALLOW, DENY, ASK) or priority not in range(_PRIORITIES):
        raise ValueError("a rule needs a toolName, a decision (allow, deny or ask_user) and a priority from 0 to 999")
    return Rule(
        tools,
        entry["decision"],
        tier + priority / _PRIORITIES,
        lenient.entries(entry, "modes"),
        server=lenient.text(entry, "mcpName"),
        subagent=lenient.text(entry, "subagent"),
        args_pattern=lenient.text(entry, "argsPattern"),
        command_pattern=prefix_pattern(lenient.entries(entry, "commandPrefix")) or lenient.text(entry, "commandRegex"),
        message=lenient.text(entry, "denyMessage") or lenient.text(entry, "deny_message"),
        allows_redirection=entry.get("allowRedirection", entry.get("allow_redirection")) is True,
        allows_substitution=entry.get("allowCommandSubstitution", entry.get("allow_command_substitution")) is True,
        annotations=lenient.mapping(entry, "toolAnnotations"),
    )
