"""The `if` of a hook. It is written as a permission rule, but when in doubt it lets the hook run."""

import re

from simulators.conversation import JsonObject
from simulators.harness.claude.policy import rules, shell_syntax
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient

_NESTED = r"\$\(([^()]*)\)|`([^`]*)`"
_LOOPS = ("case", "for", "select")


def holds(config: Config, condition: str, tool: str, args: JsonObject) -> bool:
    if tool == "Write":
        # Here a path goes by the tool's own name, while in permissions an Edit rule stands for both.
        condition = re.sub(r"^(Edit|Write)\(", lambda found: "Edit(" if found[1] == tool else "(", condition)
        tool = "Edit" if condition.startswith("Edit(") else tool
    if rules.touches(config, [condition], tool, args):
        return True
    patterns = rules.patterns([condition], tool) if tool == "Bash" else []
    return any(_may_run(pattern, lenient.text(args, "command")) for pattern in patterns)


def _may_run(pattern: str, command: str) -> bool:
    """Whether what is only known when the command runs could fit."""
    parts = shell_syntax.split(command)
    if any(part.is_opaque for part in parts):
        nested = [dollar or quoted for dollar, quoted in re.findall(_NESTED, command)]
        parts = shell_syntax.split("\n".join([re.sub(_NESTED, "$OUTPUT", command), *nested]))
    names_arguments = " " in pattern.removesuffix("*").rstrip(": ")
    return any(
        part.is_opaque
        or "".join(part.words[:1]) in _LOOPS
        or "$" in "".join(part.words[:1])
        or (names_arguments and part.variables)
        or rules.covers_command(pattern, " ".join(part.words))
        for part in parts
    )
