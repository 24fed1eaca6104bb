"""`make frameworks` runs this."""

import pytest

from support import frameworks


@pytest.mark.parametrize("name", frameworks.NAMES)
def test_its_suite_and_its_recipe_pass(name, tmp_path):
    frameworks.check(name, tmp_path)
