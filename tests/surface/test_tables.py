from collections import Counter

import pytest

from simulators.harness import NAMES

from support.surface import FOLDER, page, table_of

pytestmark = pytest.mark.parametrize("cli", NAMES)


def test_a_name_stands_in_one_list_only(cli):
    for names in table_of(cli):
        counts = Counter(entry.partition("=")[0] for text in names.lists.values() for entry in text.split())
        assert [name for name, count in counts.items() if count > 1] == []


def test_the_manual_shows_the_table(cli):
    assert (FOLDER / f"{cli}.md").read_text() == page(cli), "run `make docs`"
