"""`auto` gives a value that fits the schema, or a miss that says why."""

import json
from typing import Annotated, Literal
from uuid import UUID

import jsonschema
import pydantic
import pytest
from hypothesis import given, settings

from simulators.engine.answer import Miss
from simulators.engine.fakery import seeded_faker
from simulators.engine.invention import invent

from support.fuzzing import examples_of, json_values
from support.web import chat, said

pytestmark = pytest.mark.scenario({"json": "auto"}, allow_misses=True)
SAFE = 2**53 - 1
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def ask(provider, schema, prompt="hi"):
    wanted = {"type": "json_schema", "json_schema": {"name": "out", "schema": schema}}
    return chat(provider.url, prompt, response_format=wanted)


def values(provider, schema):
    return [json.loads(said(ask(provider, schema, prompt))) for prompt in "abc"]


@pytest.mark.parametrize(
    "schema",
    [
        {**TEXT, "format": "starts_with", "pattern": "^inv_.*"},
        {**TEXT, "format": "email", "pattern": r"@corp\.com$"},
        {**TEXT, "format": "email", "maxLength": 8},
        {**TEXT, "allOf": [{"pattern": "^a.*"}, {"pattern": ".*z$"}], "minLength": 12},
        {**TEXT, "pattern": "^[a-z]+$", "minLength": 300, "maxLength": 300},
        {"type": "array", "minItems": 17, "items": {**TEXT, "pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"}},
        {"type": "array", "minItems": 150, "uniqueItems": True, "items": WHOLE},
        {"type": "array", "prefixItems": [TEXT], "items": False},
        {"type": "array", "items": WHOLE, "contains": {"const": 7}, "minContains": 3},
        {"$schema": "http://json-schema.org/draft-07/schema#", "items": [TEXT, WHOLE], "additionalItems": False},
        {
            "$schema": "http://json-schema.org/draft-04/schema#",
            **WHOLE,
            "minimum": 1,
            "maximum": 2,
            "exclusiveMinimum": True,
        },
        {"additionalProperties": {"type": "number"}, "required": ["low", "high"]},
        {"minProperties": 3, "propertyNames": {"pattern": "^k_[a-z]+$"}, "additionalProperties": WHOLE},
        {"minProperties": 2, "patternProperties": {"^x-": WHOLE}, "additionalProperties": False},
        {"properties": {"a": False, "b": True, "c": TEXT}, "maxProperties": 1},
        {"required": ["a"], "dependentRequired": {"a": ["b"]}},
        {"properties": {"a": {"const": 1}}, "if": {"required": ["a"]}, "then": {"required": ["b"]}, "required": ["a"]},
        {"anyOf": [False, True]},
        {"oneOf": [WHOLE, {"type": "number"}]},
        {"allOf": [{**WHOLE, "multipleOf": 4, "minimum": 50}, {"multipleOf": 6, "minimum": 1, "maximum": 70}]},
        {"type": "number", "multipleOf": 0.01},
        {"enum": [1, "a", None], **TEXT},
        {"not": {"type": ["object", "string"]}},
        {"$ref": "#/components/a%20b", "components": {"a b": {**WHOLE, "minimum": 500}}},
    ],
)
def test_it_fits(sim_provider, schema):
    for value in values(sim_provider, schema):
        jsonschema.validate(value, schema, format_checker=jsonschema.FormatChecker())


class Leaf(pydantic.BaseModel):
    kind: Literal["leaf"]
    id: UUID
    name: Annotated[str, pydantic.Field(pattern=r"^\p{Lu}[\p{Ll}-]+$")]
    scores: Annotated[dict[str, pydantic.PositiveInt], pydantic.Field(min_length=1)]


class Pair(pydantic.BaseModel):
    left: "Pair | Leaf"
    right: "Pair | Leaf"


def test_pydantic_accepts_what_is_made_from_its_schema(sim_provider):
    for value in values(sim_provider, Pair.model_json_schema()):
        Pair.model_validate(value)


@pytest.mark.parametrize("bounds", [{}, {"minimum": -SAFE, "maximum": SAFE}, {"minimum": 0}, {"maximum": SAFE}])
@pytest.mark.parametrize("kind", ["integer", "number"])
def test_numbers_are_small_where_they_may_be(sim_provider, kind, bounds):
    assert all(0 <= value <= 100 for value in values(sim_provider, {"type": kind, **bounds}))


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        (False, "at $.v, the schema allows no value"),
        ({**WHOLE, "minimum": 3, "maximum": 2}, "at $.v, no number lies within the bounds"),
        ({**TEXT, "minLength": 3, "maxLength": 2}, "at $.v, no value was found that meets `minLength`"),
        ({"items": {"type": "boolean"}, "minItems": 3, "uniqueItems": True}, "too few different values"),
        ({**TEXT, "pattern": "^a$", "minLength": 2}, "for the pattern /^a$/"),
        ({**TEXT, "pattern": "("}, "the pattern /(/ cannot be read"),
        ({**TEXT, "pattern": "(a{60000}){60000}"}, "a text of more than 1000000 characters"),
        ({"minItems": 10**9}, "more than 100000 values"),
        ({"minimum": "3"}, '`minimum` cannot be "3"'),
        ({"$ref": "#"}, "refers to itself without end"),
        ({"$ref": "#/properties/v"}, "refers to itself without end"),
        ({"$ref": "#/nowhere"}, "the reference '#/nowhere' leads to nothing"),
    ],
)
def test_a_miss_says_why_there_is_no_value(sim_provider, field, cause):
    assert cause in ask(sim_provider, {"properties": {"v": field}, "required": ["v"]}).message


def test_a_reference_is_never_fetched(sim_provider):
    assert "leads to nothing" in ask(sim_provider, {"not": {"$ref": f"{sim_provider.url}/v1/models"}}).message


KEYWORDS = [*jsonschema.Draft202012Validator.VALIDATORS, "$id", "$defs", "then", "dependencies", "description"]


@settings(examples_of(200))
@given(schema=json_values(KEYWORDS, ["#", "#/not", "string", "array", "integer", "a+", "[", r"\p{L}", "//["]))
def test_any_json_as_a_schema_gives_a_value_or_a_miss(schema):
    try:
        json.dumps(invent(schema, seeded_faker("")), allow_nan=False)
    except Miss as miss:
        assert str(miss)
