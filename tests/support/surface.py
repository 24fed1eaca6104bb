"""The page of the manual that each CLI's table makes. `make docs` writes them."""

import sys
from importlib import import_module
from pathlib import Path

from simulators.harness import NAMES

FOLDER = Path(__file__).parents[2] / "docs" / "surface"
OPENING = """\
# What the fake {cli} models

Look a name up here before you rely on it in a test. What is *not modelled* gives a notice on stderr and a
[warning](../pytest.md#warnings) when you use it. What has *no effect* changes nothing that a test of a scripted run
can see. A name with dots stands for all that is below it, and `*` is any key. `NAME_*` stands for the
names that begin so and are not listed themselves.

`make docs` writes this page from the table that the fake itself uses.
"""


def table_of(cli):
    return import_module(f"simulators.harness.{cli}.settings.surface").SURFACE


def page(cli):
    parts = [OPENING.format(cli=cli)]
    for names in table_of(cli):
        parts.append(f"## {names.noun[0].upper()}{names.noun[1:]}s\n")
        for standing, text in names.lists.items():
            if listed := ", ".join(f"`{entry.partition('=')[0]}`" for entry in sorted(text.split())):
                parts.append(f"**{standing.capitalize()}:** {listed}\n")
    return "\n".join(parts)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for cli in sys.argv[1:] or NAMES:
        (FOLDER / f"{cli}.md").write_text(page(cli))
