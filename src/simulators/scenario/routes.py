"""The schema of `routes`: answers for paths that the provider does not model, or is not to answer as usual."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from mimetypes import MimeTypes
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from simulators.conversation import Json
from simulators.engine import script
from simulators.engine.routes import VARIABLES
from simulators.scenario.errors import Mistake, Path
from simulators.scenario.reply import FailOrShorthand, check_headers
from simulators.scenario.templates import TemplateCompiler
from simulators.scenario.values import Data, Positive, Section, Templated, Text, data, listed
from simulators.wires import prefixes

_BODIES = ("json", "text", "base64", "file")
_BINARY = "application/octet-stream"
_WILDCARD = r"(\*+|\{[A-Za-z_][A-Za-z0-9_]*\})"
_ANY_PREFIX = f"(?:{prefixes.OPENAI}|{prefixes.AZURE.replace('?P<model>', '?:')})"

_Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]


def _methods(value: Json) -> Json:
    return [str(method).upper() for method in listed(value)]


class PathRegex(Section):
    regex: Text = Field(description="It must match the whole path. Named groups become template variables.")


def _path(value: Json) -> Json:
    return value if isinstance(value, Mapping | list) else {"regex": _as_regex(str(value))}


def _as_regex(path: str) -> str:
    if not path.startswith(("/", "*")):
        raise Mistake("a path begins with /, and has no host before it")
    if "?" in path:
        raise Mistake("a path has no query. Ask for one with `when: {query: {NAME: VALUE}}`.")
    if path.startswith("/_sim/"):
        raise Mistake("the paths below /_sim/ control the server, and cannot be scripted")
    parts = re.split(_WILDCARD, re.sub("/+", "/", path).removesuffix("/") or "/")
    if any(brace in text for text in parts[::2] for brace in "{}"):
        raise Mistake("braces in a path hold a name, as in /v1/videos/{id}")
    if len(names := [part for part in parts[1::2] if part[0] == "{"]) > len(set(names)):
        raise Mistake("a name stands twice in this path")
    # What a scenario says of a route holds on every server that has that route.
    is_portable = parts[0].startswith("/v1/") and parts[0] != "/v1/"
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [".*" if part[0] == "*" else f"(?P<{part[1:-1]}>[^/]+)" for part in parts[1::2]]
    return _ANY_PREFIX + "".join(parts).removeprefix("/v1") if is_portable else "".join(parts)


class RouteWhen(Section):
    """Conditions that must all hold."""

    body: dict[str, Data] = Field({}, description="Dotted paths into the JSON or the form, and their values.")
    query: dict[str, Data] = Field({}, description="Parameters of the query, and their values.")
    header: dict[str, Text] = Field({}, description="Headers, and their values.")

    def compiled(self) -> script.When:
        header = {name.lower(): value for name, value in self.header.items()}
        return {key: wanted for key, wanted in (dict(self) | {"header": header}).items() if wanted}


class Route(Section):
    """An answer for a path. It comes before the built-in one."""

    path: Annotated[PathRegex, BeforeValidator(_path, json_schema_input_type=str | PathRegex)] = Field(
        description="`{name}` stands for one segment, and `*` for any text."
    )
    method: Annotated[list[_Method], BeforeValidator(_methods, json_schema_input_type=str | list[str])] = Field(
        [], min_length=1, description="By default, any."
    )
    when: RouteWhen | None = None
    times: Positive | None = Field(None, description="Answer at most this many times.")
    status: Annotated[int, Field(ge=200, le=599), BeforeValidator(data)] = 200
    headers: dict[str, Templated] = Field({}, description="Added to the response.")
    json_: Data = Field(None, alias="json", description="The body, as JSON.")
    text: Templated = Field("", description="The body, as text.")
    base64: Text = Field("", description="The body, as bytes in base64.")
    file: Text = Field("", description="The body, from a file. The path is relative to the scenario.")
    fail: FailOrShorthand | None = Field(None, description="A status, a kind of fault, or the details.")

    def check(self) -> None:
        if len(bodies := self.written(*_BODIES)) > 1:
            raise Mistake(f"a route has one body, and `{bodies[0]}` is that already", bodies[1])
        if not (self._answers() or self.fail):
            raise Mistake(f"there is no answer here: add `status`, `fail` or one of: {', '.join(_BODIES)}")
        if bodies and self.status in (204, 304):
            raise Mistake(f"a response with the status {self.status} has no body", bodies[0])
        if self.fail and self.fail.kind == "usage-limit":
            raise Mistake("a usage limit is for a model's reply: give a route `fail: 429`", "fail")
        check_headers(self.headers)
        self._groups()

    def _answers(self) -> bool:
        return bool(self.written(*_BODIES, "status", "headers"))

    def _groups(self) -> list[str]:
        try:
            groups = list(re.compile(self.path.regex).groupindex)
            re.compile(self._whole_path())
        except (re.error, OverflowError) as error:
            raise Mistake(f"bad regex: {error}", "path") from None
        for name in groups:
            if name in (*VARIABLES, "fake"):
                raise Mistake(f"'{name}' would hide the template variable of that name", "path")
        return groups

    def _whole_path(self) -> str:
        flags = re.match(r"(?:\(\?[a-z]+\))*", self.path.regex)
        assert flags
        return rf"{flags[0]}\A(?:{self.path.regex[flags.end() :]})\Z"

    def compiled(self, name: str, place: Path, read: Callable[[str], bytes]) -> script.Route:
        """`read` gives the content of a file that lies beside the scenario."""
        templates = TemplateCompiler(self._groups(), VARIABLES)
        when: script.When = {"path": [["regex", self._whole_path()]]}
        if self.when:
            when |= self.when.compiled()
        form, body, content_type = self._body(templates, place, read)
        headers = {"content-type": ["constant", content_type]} if content_type else {}
        headers |= {key.lower(): templates.text(text, (*place, "headers", key)) for key, text in self.headers.items()}
        fail = self.fail.compiled(templates, (*place, "fail")) if self.fail else None
        return {
            "name": name,
            "methods": [*self.method, *["HEAD"] * ("GET" in self.method)],
            "when": when,
            "times": self.times,
            "answers": self._answers(),
            "status": self.status,
            "headers": ["object", headers],
            "form": form,
            "body": body,
            "fail": fail,
        }

    def _body(
        self, templates: TemplateCompiler, place: Path, read: Callable[[str], bytes]
    ) -> tuple[script.BodyForm, script.Template, str]:
        """Its form, its template and its usual content type."""
        if self.written("json"):
            return "json", templates.value(self.json_, (*place, "json")), "application/json"
        if self.written("text"):
            return "text", templates.text(self.text, (*place, "text")), "text/plain; charset=utf-8"
        if self.written("file"):
            try:
                content = read(self.file)
            except ValueError as error:
                raise Mistake(str(error), *place, "file") from None
            return "base64", ["constant", b64encode(content).decode()], MimeTypes().guess_type(self.file)[0] or _BINARY
        if self.written("base64"):
            try:
                b64decode(encoded := "".join(self.base64.split()), validate=True)
            except ValueError as error:
                raise Mistake(f"this is not base64: {error}", *place, "base64") from None
            return "base64", ["constant", encoded], _BINARY
        return "none", ["constant", ""], ""
