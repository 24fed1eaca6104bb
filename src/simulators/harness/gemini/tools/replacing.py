"""How `replace` finds its text: exactly, else line by line without indentation, else with any spacing."""

import re

_PLACEHOLDER = r"(?i)(rest of(?: methods?| code)?|unchanged (?:code|methods?)) ?\.{3} ?\.*"


def replaced(text: str, old: str, new: str) -> tuple[str, int]:
    """The new text, and how many places matched. It keeps its line endings, and its final newline or lack of one."""
    plain, old, new = (each.replace("\r\n", "\n") for each in (text, old, new))
    for strategy in (_exactly, _by_lines, _by_tokens):
        result, count = strategy(plain, old, new)
        if count:
            result = result.removesuffix("\n") + ("\n" if plain.endswith("\n") else "")
            return result.replace("\n", "\r\n") if "\r\n" in text else result, count
    return text, 0


def placeholders(text: str) -> set[str]:
    """Lines such as `// rest of code ...`, which stand for text that the model has left out."""
    lines = (line.strip().removeprefix("//").strip() for line in text.split("\n") if "..." in line)
    bare = (" ".join((line[1:-1] if line[0] + line[-1] == "()" else line).split()) for line in lines)
    return {found[1].lower() for line in bare if (found := re.fullmatch(_PLACEHOLDER, line))}


def _exactly(text: str, old: str, new: str) -> tuple[str, int]:
    return text.replace(old, new), text.count(old)


def _by_lines(text: str, old: str, new: str) -> tuple[str, int]:
    def block(found: re.Match[str]) -> str:
        lines = _indented(new, found[1])
        return f"{lines}\n" if new and found[0].endswith("\n") and not lines.endswith("\n") else lines

    wanted = r"[ \t]*\n[ \t]*".join(re.escape(line.strip()) for line in old.split("\n"))
    return re.subn(rf"(?m)^(?!\Z)([ \t]*){wanted}[ \t]*(?:\n|(?<!\n)\Z)", block, text)


def _by_tokens(text: str, old: str, new: str) -> tuple[str, int]:
    if not (tokens := re.sub(r"[():\[\]{}<>=]", r" \g<0> ", old).split()):
        return text, 0
    wanted = r"\s*".join(map(re.escape, tokens))
    return re.subn(rf"(?m)^([ \t]*){wanted}", lambda found: _indented(new, found[1]), text)


def _indented(text: str, indent: str) -> str:
    """With `indent` in place of the first line's."""
    own = text[: len(text) - len(text.lstrip(" \t"))]
    lines = (line.removeprefix(own) if line.startswith(own) else line.lstrip() for line in text.split("\n"))
    return "\n".join(indent + line if line.strip() else "" for line in lines)
