"""`codex execpolicy check`."""

import json

from simulators.harness.codex.commands.subcommand import Context
from simulators.harness.codex.policy import rules


def _check(context: Context) -> None:
    invocation, words = context.invocation, context.invocation.positionals
    if "--rules" not in invocation:
        raise invocation.refusal("the following required arguments were not provided:\n  --rules <PATH>")
    known = [rule for path in invocation.all("--rules") for rule in rules.of_file(context.runtime, path)]
    matched = [rule for rule in known if rule.matches(words) and words[0] in rule.pattern[0]]
    shown = [
        {"matchedPrefix": words[: len(rule.pattern)], "decision": rule.decision}
        | ({"justification": rule.justification} if rule.justification else {})
        for rule in matched
    ]
    decision = {"decision": strictest.decision} if (strictest := rules.strictest_of(matched)) else {}
    document = {"matchedRules": [{"prefixRuleMatch": match} for match in shown], **decision}
    is_pretty = "--pretty" in invocation
    separators = None if is_pretty else (",", ":")
    context.answer(json.dumps(document, indent=2 if is_pretty else None, separators=separators, ensure_ascii=False))


COMMANDS = {"execpolicy check": _check}
