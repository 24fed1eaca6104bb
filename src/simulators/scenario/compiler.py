"""Turns checked rules into the plain data that the engine plays."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from simulators.conversation import Json
from simulators.engine import script
from simulators.scenario import asides
from simulators.scenario import reply as replies
from simulators.scenario.errors import Path
from simulators.scenario.reply import CALLS, PORTABLE
from simulators.scenario.returned import as_reply
from simulators.scenario.schema import Replies, Rule, Strike
from simulators.scenario.templates import NoTemplates, TemplateCompiler
from simulators.scenario.values import Section, Verbatim

Around = Sequence[Section]
"""The sections that enclose a value, innermost first. It inherits options such as `execute` from them."""
_SOURCE = ("url", "title", "text")
_RETURNED = ("output", "error", "exit")
_CALL_OPTIONS = replies.CallOptions.model_fields.keys()


def compile_rule(rule: Replies, name: str, path: Path, around: Around) -> script.Rule:
    when = rule.when if isinstance(rule, Rule) else None
    compiler = _ReplyCompiler(TemplateCompiler(when.groups() if when else ()))
    compiled: script.Rule = {
        "name": name,
        "when": when.compiled() if when else {},
        "side": bool(when and when.names_side()),
        "times": rule.times if isinstance(rule, Rule) else None,
        "every": rule.every if isinstance(rule, Rule) else 1,
        "mode": "steps" if rule.steps else "sequence" if rule.sequence else "reply",
        "replies": [],
    }
    for index, reply in enumerate(rule.steps or rule.sequence):
        compiled["replies"].append(compiler.reply(reply, (*path, compiled["mode"], index), (rule, *around)))
    compiled["replies"] = compiled["replies"] or [compiler.reply(rule, path, around)]
    return compiled


def compile_strike(strike: Strike, path: Path) -> script.Strike:
    fail = strike.fail.compiled(TemplateCompiler(()), (*path, "fail"))
    return {
        "when": strike.when.compiled() if strike.when else {},
        "request": strike.request,
        "fail": {**fail, "times": 1},
    }


def _compile_returned(around: Around, returned: object) -> script.ScriptedReply:
    return _ReplyCompiler(NoTemplates(())).reply(as_reply(returned), (), around)


def _inherited(option: str, around: Around) -> Json:
    return next((getattr(section, option) for section in around if section.written(option)), None)


def _as_it_stands(value: Json) -> script.Template:
    return NoTemplates(()).value(value, ())


def _is_auto(value: Json) -> bool:
    return value == "auto" and not isinstance(value, Verbatim)


class _ReplyCompiler:
    def __init__(self, templates: TemplateCompiler) -> None:
        self._templates = templates

    def reply(self, reply: replies.Reply, path: Path, around: Around) -> script.ScriptedReply:
        blocks = list(self._content(reply, path, around))
        for index, block in enumerate(reply.blocks):
            blocks += self._content(block, (*path, "blocks", index), (reply, *around))
        pace = _inherited("pace", (reply, *around))
        compiled: script.ScriptedReply = {
            "blocks": blocks,
            "stop": reply.stop,
            "usage": reply.usage.model_dump(exclude_unset=True) if reply.usage else {},
            "pace": dict(pace) if pace else {},
            "quirks": _inherited("quirks", (reply, *around)) or {},
            "hold": dict(reply.hold) if reply.hold else None,
            "fail": reply.fail.compiled(self._templates, (*path, "fail")) if reply.fail else None,
            "unexpected": None
            if reply.unexpected is None
            else self._templates.text(reply.unexpected, (*path, "unexpected")),
        }
        if reply.reply:
            compiled["function"] = {"call": reply.reply, "compile": partial(_compile_returned, (reply, *around))}
        return compiled

    def _content(self, content: replies.Content, path: Path, around: Around) -> Iterator[script.Block]:
        if isinstance(content.think, replies.Omitted):
            yield {"kind": "omitted"}
        elif content.think:
            yield self._speech("think", content.think, path)
        yield from self._asides(content, path, (content, *around))
        if content.say:
            yield {**self._speech("say", content.say, path), "cite": list(self._citations(content.cite, path))}
        if content.written("json"):
            value = None if _is_auto(content.json_) else self._templates.value(content.json_, (*path, "json"))
            yield {"kind": "json", "value": value}
        for key in content.written(*CALLS):
            if key in PORTABLE:
                yield self._call(content, key, path, around)
                continue
            for index, call in enumerate(content.call):
                yield self._call(call, call.written("name", *PORTABLE)[0], (*path, "call", index), (content, *around))

    def _asides(self, content: replies.Content, path: Path, around: Around) -> Iterator[script.Block]:
        offered = _inherited("offered", around) is not False
        if search := content.search:
            found = [
                ["object", self._members(result, _SOURCE, (*path, "search", "results", index))]
                for index, result in enumerate(search.results)
            ]
            members = {**self._members(search, ["query"], (*path, "search")), "results": ["array", found]}
            yield {"kind": "search", "details": ["object", members], "offered": offered}
        if content.code:
            members = self._members(content.code, ("source", "output"), (*path, "code"))
            yield {"kind": "code", "details": ["object", members], "offered": offered}
        for codec, parts in (content.native or {}).items():
            for part in parts:
                execute = bool(_inherited("execute", around))
                yield {"kind": "native", "codec": codec, "data": _as_it_stands(part), "execute": execute}

    def _citations(self, citations: Sequence[asides.Citation], path: Path) -> Iterator[script.Template]:
        for index, citation in enumerate(citations):
            if citation.native is None:
                yield ["object", self._members(citation, _SOURCE, (*path, "cite", index))]
            for codec, parts in (citation.native or {}).items():
                yield from (_as_it_stands({"native": [codec, part]}) for part in parts)

    def _speech(self, kind: Literal["say", "think"], speech: replies.Speech, path: Path) -> script.Speech:
        chunks = [self._templates.text(chunk, (*path, kind, index)) for index, chunk in enumerate(speech.chunks)]
        is_plain = all(chunk[0] == "constant" and isinstance(chunk[1], str) for chunk in chunks)
        texts = ["constant", [text for _, text in chunks]] if is_plain else ["texts", chunks]
        return {"kind": kind, "chunks": texts, "by_word": speech.by_word}

    def _call(self, holder: replies.PortableCalls, key: str, path: Path, around: Around) -> script.Calling:
        details = getattr(holder, key)
        around = (details, holder, *around) if isinstance(details, Section) else (holder, *around)
        returns = _inherited("returns", around[: _reach_of_returns(around)])
        kind: Json = "call" if key == "name" else key
        compiled: script.Calling = {
            "kind": kind,
            "args": None,
            "raw": False,
            "returns": ["object", self._members(returns, _RETURNED, (*path, "returns"))] if returns else None,
            "execute": bool(_inherited("execute", around)),
            "offered": _inherited("offered", around) is not False,
        }
        if isinstance(holder, replies.Call) and holder.name is not None:
            compiled["name"] = self._templates.text(holder.name, (*path, "name"))
            compiled["namespace"] = holder.namespace
            if holder.raw_args is not None:
                compiled["args"], compiled["raw"] = self._templates.text(holder.raw_args, (*path, "raw_args")), True
            elif not _is_auto(holder.args):
                compiled["args"] = self._templates.value(holder.args, (*path, "args"))
        else:
            escalate = ["constant", bool(_inherited("escalate", around))]
            compiled["args"] = ["object", {**self._portable_args(key, details, (*path, key)), "escalate": escalate}]
        return compiled

    def _portable_args(self, kind: str, details: Json, path: Path) -> dict[str, script.Template]:
        if kind == "shell":
            return {"command": self._templates.shell(details, path)}
        if kind == "read":
            return {"path": self._templates.text(details, path)}
        return self._members(details, [key for key in type(details).model_fields if key not in _CALL_OPTIONS], path)

    def _members(self, section: Section, keys: Sequence[str], path: Path) -> dict[str, script.Template]:
        """Some keys of a section, in which text stays text."""
        members = {}
        for key in keys:
            value = getattr(section, key)
            compile_member = self._templates.text if isinstance(value, str) else self._templates.value
            members[key] = compile_member(value, (*path, key))
        return members


def _reach_of_returns(around: Around) -> int:
    """`returns` belongs to one reply, so unlike the other options it is not inherited from further out."""
    return next(index for index, section in enumerate(around, 1) if isinstance(section, replies.Reply))
