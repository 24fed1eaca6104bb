"""The framework that is cheap enough for every run of the tests."""

from support import frameworks


def test_its_suite_and_its_recipe_pass(tmp_path):
    frameworks.check("ai-sdk", tmp_path)
