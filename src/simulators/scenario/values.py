"""The kinds of value that a scenario's keys take, with their shorthands."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, PrivateAttr, model_validator
from pydantic.functional_validators import ModelWrapValidatorHandler
from pydantic_core import to_jsonable_python

from simulators.conversation import Json
from simulators.scenario.document import Bare
from simulators.scenario.errors import Mistake, suggestion

_JSON_WORDS = {"true": True, "false": False, "null": None}
_JSON_NUMBER = r"-?(?:0|[1-9][0-9]{0,999})(\.[0-9]+)?([eE][+-]?[0-9]+)?"
_BYTES = {None: 1, "K": 2**10, "M": 2**20}
_LARGEST_SIZE = 2**28
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class Section(BaseModel):
    """A mapping with known keys."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    _written: list[str] = PrivateAttr(default_factory=list)

    @model_validator(mode="wrap")
    @classmethod
    def _known_keys(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if not isinstance(data, Mapping):
            raise Mistake(f"expected a mapping with keys such as `{keys[0]}`, but found {kind_of(data)}")
        for key, value in data.items():
            if key not in keys:
                raise Mistake(f"unknown key '{key}'. {suggestion(str(key), keys)}", key)
            if value is None and key != "json":
                raise Mistake("it has no value", key)
        section = handler(data)
        section._written = list(data)
        section.check()
        return section

    def check(self) -> None:
        """Raises a `Mistake` when the keys do not go together."""

    def written(self, *keys: str) -> list[str]:
        """Those of the keys that were given, in the author's order."""
        return [key for key in self._written if key in keys]


def kind_of(value: Json) -> str:
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "a mapping"
    return "nothing" if value is None else repr(value)[:60]


class Verbatim(str):
    """`{literal: TEXT}`: never a template."""


class LiteralText(Section):
    literal: str


def _text(value: Json) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float):
        return "".join(str(value))
    raise Mistake(f"expected text, but found {kind_of(value)}. Text that starts with {{ or [ must be in quotes.")


def _template(value: Json) -> str:
    return Verbatim(_text(value["literal"])) if _is_literal(value) else _text(value)


def _is_literal(value: Json) -> bool:
    return isinstance(value, Mapping) and list(value) == ["literal"]


def is_model(value: object) -> bool:
    return isinstance(value, BaseModel) or (dataclasses.is_dataclass(value) and not isinstance(value, type))


def unpacked(value: Json) -> Json:
    """A pydantic model or a dataclass as its JSON, in which no text is a template. Any other value stays."""
    if not is_model(value):
        return value
    try:
        return _verbatim(to_jsonable_python(value, by_alias=True))
    except ValueError as error:
        raise Mistake(f"{type(value).__name__} cannot be written as JSON: {error}") from None


def _verbatim(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _verbatim(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_verbatim, value))
    return Verbatim(value) if isinstance(value, str) else data(value)


def data(value: Json) -> Json:
    """A value by JSON's rules: `01234`, `12:30` and `NO` stay text."""
    if is_model(value):
        return unpacked(value)
    if isinstance(value, Bare):
        if value in _JSON_WORDS:
            return _JSON_WORDS[value]
        number = re.fullmatch(_JSON_NUMBER, value)
        return data(float(value) if any(number.groups()) else int(value)) if number else _text(value)
    if _is_literal(value) and not isinstance(value["literal"], Mapping | list):
        return _template(value)
    if isinstance(value, Mapping):
        return {_text(key): data(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [data(item) for item in value]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise Mistake(f"{kind_of(value)} cannot be written as JSON")


def _whole_number(value: Json) -> Json:
    """Also when a tool has saved it as "3" or 3.0."""
    number = data(Bare(value) if isinstance(value, str) else value)
    if type(number) not in (int, float) or number != int(number):
        raise Mistake(f"expected a whole number, but found {kind_of(value)}")
    return int(number)


def _seconds(value: Json) -> float:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+) ?(ms|s|m|h)?", str(value))
    if not found:
        raise Mistake(f"expected a duration such as 200ms or 1.5s, but found {kind_of(value)}")
    return round(float(found[1]) * _SECONDS[found[2] or "s"], 9)


def _delay(value: Json) -> float:
    seconds = _seconds(value)
    if seconds >= 1 and not str(value)[-1].isalpha():
        raise Mistake(f"{value} needs a unit: {value}ms or {value}s")
    return seconds


def _size(value: Json) -> int:
    found = re.fullmatch(r"([0-9]{1,9}) ?(?:([KM])i?B)?", str(value))
    if not found or not 0 < (size := int(found[1]) * _BYTES[found[2]]) <= _LARGEST_SIZE:
        raise Mistake(
            f"expected a size such as 4096, 64KB or 2MB, up to {_LARGEST_SIZE >> 20}MB, but found {kind_of(value)}"
        )
    return size


def listed(value: Json) -> Json:
    return value if isinstance(value, list | tuple) else [value]


def short_for(key: str) -> Callable[[Json], Json]:
    """A scalar that stands for a mapping with this one key."""
    return lambda value: value if isinstance(value, Mapping | list) and not _is_literal(value) else {key: value}


def unknown_value(value: Json, names: Iterable[str]) -> Mistake:
    return Mistake(f"unknown value {kind_of(value)}. {suggestion(str(value), names)}")


Scalar = str | float | bool
Text = Annotated[str, PlainValidator(_text, json_schema_input_type=Scalar)]
Texts = Annotated[list[Text], BeforeValidator(listed, json_schema_input_type=Scalar | list[Scalar])]
Templated = Annotated[str, PlainValidator(_template, json_schema_input_type=Scalar | LiteralText)]
Data = Annotated[Json, PlainValidator(data, json_schema_input_type=Any)]
Integer = Annotated[int, BeforeValidator(_whole_number)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_whole_number)]
Positive = Annotated[int, Field(ge=1), BeforeValidator(_whole_number)]
Seconds = Annotated[float, PlainValidator(_seconds, json_schema_input_type=str | float)]
Delay = Annotated[float, PlainValidator(_delay, json_schema_input_type=str | float)]
Size = Annotated[int, PlainValidator(_size, json_schema_input_type=str | int)]
