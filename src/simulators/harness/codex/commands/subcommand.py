"""What the subcommands that run no turn are given, and how they print."""

import json
from collections.abc import Sequence

from simulators.conversation import Json
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.runtime import Runtime


class Context:
    def __init__(self, runtime: Runtime, invocation: Invocation) -> None:
        self.runtime = runtime
        self.invocation = invocation
        self.config = Config(runtime, invocation)
        self.operand = "".join(invocation.positionals[:1])

    def answer(self, text: str, document: Json = None) -> None:
        """The document with `--json`, and otherwise the text."""
        as_json = "--json" in self.invocation
        self.runtime.console.out((json.dumps(document, indent=2, ensure_ascii=False) if as_json else text) + "\n")


def table(rows: Sequence[Sequence[str]], padded: bool = False) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)) for row in rows)
    return "\n".join(lines if padded else map(str.rstrip, lines))
