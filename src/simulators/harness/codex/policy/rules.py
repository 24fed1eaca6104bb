"""What a command's words decide: the `prefix_rule`s of `.rules` files, and the built-in guard against `rm -f`."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence

from simulators.conversation import JsonObject
from simulators.harness.codex import validation
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

_DECISIONS = ("allow", "prompt", "forbidden")
_RULE = {"pattern!": [object], "decision": _DECISIONS, "justification": str}
_SEPARATORS = ";&|()`\n"
# Words that may stand before the name of the program that runs.
_LEAD_INS = ("sudo", "env", "if", "then", "elif", "else", "while", "until", "do", "{", "!")
_SHELLS = ("bash", "sh", "zsh")


class Rule:
    def __init__(self, fields: JsonObject) -> None:
        validation.check(fields, _RULE)
        self.pattern = [word if isinstance(word, list) else [word] for word in fields["pattern"]]
        self.decision: str = fields.get("decision") or "allow"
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
            try:
                rules += _read(runtime, files.read_optional(path) or "")
            except (OSError, SyntaxError, ValueError) as error:
                raise Exit(1, f"Error loading rules:\n{path}: {error}") from None
    return rules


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
    found = [rule for of_command in matches for rule in of_command]
    strictest = max(found, key=lambda rule: _DECISIONS.index(rule.decision), default=None)
    return strictest if strictest and (strictest.decision != "allow" or all(matches)) else None


def plain_commands(script: str) -> list[list[str]]:
    """The words of each command; none when the shell would do more than run them."""
    is_plain = not re.search(r"[<>$`(){}*?]", re.sub(r"'[^']*'|\"[^\"$`]*\"", "", script))
    return _commands(script) if is_plain else []


def forces_removal(script: str) -> bool:
    return "rm" in script and any(map(_forces_removal, _commands(script)))


def _forces_removal(words: list[str]) -> bool:
    while words and (words[0] in _LEAD_INS or "=" in words[0]):
        words = words[1:]
    program, *arguments = words or [""]
    if os.path.basename(program) in _SHELLS and arguments[:1] in (["-c"], ["-lc"]):
        return forces_removal("".join(arguments[1:2]))
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    return os.path.basename(program) == "rm" and any(re.fullmatch(r"--force|-[^-]*f.*", word) for word in options)


def _commands(script: str) -> list[list[str]]:
    """The words of each simple command; none when the quotes do not balance."""
    without_heredocs = re.sub(r"(?ms)<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?^\s*\2$", r"\3", script)
    lexer = shlex.shlex(without_heredocs, posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(_SEPARATORS):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:
        return []
    return list(filter(None, commands))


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
