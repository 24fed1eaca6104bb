"""The `prefix_rule`s that users write in `.rules` files."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import Literal

from simulators.conversation import JsonObject
from simulators.harness.codex.policy.shell_syntax import plain_commands
from simulators.harness.codex.settings import validation
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

_DECISIONS = ("allow", "prompt", "forbidden")
_RULE = {"pattern!": [object], "decision": _DECISIONS, "justification": str}


class Rule:
    def __init__(self, fields: JsonObject) -> None:
        validation.check(fields, _RULE)
        self.pattern = [word if isinstance(word, list) else [word] for word in fields["pattern"]]
        self.decision: Literal["allow", "prompt", "forbidden"] = fields.get("decision") or "allow"
        prefix = " ".join(str(choices[0]) for choices in self.pattern if choices)
        self.justification: str = fields.get("justification") or ""
        self.reason = self.justification or f"policy forbids commands starting with `{prefix}`"

    def matches(self, words: Sequence[str]) -> bool:
        if len(words) < len(self.pattern):
            return False
        spellings = (words, [os.path.basename(words[0]), *words[1:]])
        return any(all(w in choices for w, choices in zip(s, self.pattern, strict=False)) for s in spellings)


def load(runtime: Runtime, folders: Sequence[str]) -> list[Rule]:
    rules: list[Rule] = []
    for folder in folders:
        for path in (os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".rules")):
            rules += of_file(runtime, path) if os.path.isfile(path) else []
    return rules


def of_file(runtime: Runtime, path: str) -> list[Rule]:
    try:
        return list(_read(runtime, files.read_text(path)))
    except (OSError, SyntaxError, ValueError) as error:
        raise Exit(1, f"Error loading rules:\n{path}: {error}") from None


def strictest_of(rules: Sequence[Rule]) -> Rule | None:
    return max(rules, key=lambda rule: _DECISIONS.index(rule.decision), default=None)


def save(home: str, prefix: list[str]) -> Rule:
    line = f'prefix_rule(pattern={json.dumps(prefix, ensure_ascii=False)}, decision="allow")\n'
    path = os.path.join(home, "rules", "default.rules")
    files.update_text(path, lambda text: text + "\n" * (text[-1:] not in ("", "\n")) + line)
    return Rule({"pattern": prefix})


def deciding(rules: Sequence[Rule], script: str) -> Rule | None:
    """The strictest rule that applies. Rules see only plain commands, and allow a script only if they allow all."""
    if not rules:
        return None
    matches = [[rule for rule in rules if rule.matches(words)] for words in plain_commands(script)]
    strictest = strictest_of([rule for of_command in matches for rule in of_command])
    return strictest if strictest and (strictest.decision != "allow" or all(matches)) else None


def _read(runtime: Runtime, text: str) -> Iterator[Rule]:
    """The files are Starlark, whose calls with literal arguments are also Python. Nothing in them is run."""
    import ast

    for statement in ast.parse(text).body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("prefix_rule"), [], keywords)) if not any(
                isinstance(node, ast.Name) for keyword in keywords for node in ast.walk(keyword)
            ):
                yield Rule({str(keyword.arg): ast.literal_eval(keyword.value) for keyword in keywords})
            case _:
                runtime.not_modelled("anything but literal prefix_rule calls in a .rules file")
