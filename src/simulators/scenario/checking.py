"""Checks a document against a section of the schema, and words its mistakes."""

import re
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from simulators.scenario.document import Document
from simulators.scenario.errors import Mistake, ScenarioError
from simulators.scenario.values import Section, kind_of, unknown_value

S = TypeVar("S", bound=Section)

_MOST_MISTAKES = 10
_EXPECTED = {
    "list_type": "a list",
    "dict_type": "a mapping",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}


def checked(section: type[S], document: Document) -> S:
    try:
        return section.model_validate(document.data)
    except ValidationError as invalid:
        lines = [_describe(document, error) for error in invalid.errors()[:_MOST_MISTAKES]]
        raise ScenarioError("\n".join(lines)) from None
    except RecursionError:
        raise ScenarioError(f"{document.name}: it is nested too deeply, or holds itself") from None


def _describe(document: Document, error: ErrorDetails) -> str:
    path, context = error["loc"], error.get("ctx", {})
    if isinstance(mistake := context.get("error"), Mistake):
        return document.describe((*path, *mistake.path), str(mistake))
    if error["type"] == "missing":
        return document.describe(path, f"`{path[-1]}` is missing")
    if error["type"] == "literal_error":
        return document.describe(path, str(unknown_value(error["input"], re.findall("'(.*?)'", context["expected"]))))
    if error["type"] == "too_short":
        return document.describe(path, "the list is empty")
    expected = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Input should be ")
    return document.describe(path, f"expected {expected}, but found {kind_of(error['input'])}")
