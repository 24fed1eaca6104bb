"""How any client is read. Each CLI's profile overrides only what that CLI does differently."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from simulators.clients import bookmark
from simulators.conversation import (
    Call,
    Image,
    JsonObject,
    Message,
    Output,
    Request,
    Result,
    Situation,
    Text,
    Tool,
    compact_json,
)

_Answered = tuple[int, Result, Call]
"""A result and its call, after the place of that call in the conversation."""


class Profile:
    cli = ""
    effectful_tools: frozenset[str] = frozenset()
    """The tools that run commands or change files."""
    output_tool = ""
    """The tool through which this client asks for structured output."""
    acknowledges_summary = False
    """After compaction, the client makes up a model message that accepts the summary."""

    def sent(self, request: Request) -> bool:
        """Whether the request is this CLI's. Headers can be lost in a proxy, so the body counts too."""
        return False

    def prompts(self, message: Message) -> list[str]:
        """What the user said in this message; each begins a turn."""
        kinds = {type(block) for block in message.blocks}
        return [message.text] if Text in kinds or Result not in kinds else []

    def output(self, result: Result, call: Call) -> Output:
        if result.unwrapped is not None:
            return Output(result.unwrapped, result.text, result.is_error, was_wrapped=True)
        return Output(result.text, result.text, result.is_error, result.exit)

    def side(self, request: Request) -> str:
        """The kind of side request that this is, if it is one."""
        return ""

    def is_subagent(self, request: Request) -> bool:
        return False

    def tools(self, request: Request) -> Sequence[Tool]:
        """The tools that are declared, or known to be there. A name may be a glob."""
        return request.tools

    def portable(self, kind: str, args: JsonObject, situation: Situation, runs: bool) -> Call:
        """This client's own call for `shell`, `read`, `write`, `edit` or `mcp`."""
        if kind == "mcp":
            return call(args["tool"], args["args"])
        return call(kind, {key: value for key, value in args.items() if key != "escalate"})

    def addressed(self, call: Call, tool: Tool | None) -> Call:
        """The call as this client must receive it, given the tool that it names."""
        if tool is None:
            return call
        return call._replace(namespace=call.namespace or tool.namespace, freeform=tool.freeform)

    def wants_json(self, request: Request) -> bool:
        has_output_tool = bool(self.output_tool) and any(tool.name == self.output_tool for tool in request.tools)
        return has_output_tool or bool(request.forced_tool) or request.output_schema is not None

    def why_not_offered(self, name: str) -> str:
        return ""

    def summary(self, text: str) -> str:
        return text

    def side_answer(self, situation: Situation) -> str:
        if situation.side != "compaction":
            return "Simulated session" if situation.side == "title" else "OK"
        result = situation.results[-1].text if situation.results else None
        place = bookmark.Bookmark(situation.turn, situation.step, situation.user, result)
        return self.summary(f"The conversation so far was simulated. {place.write()}")

    def read(self, request: Request) -> Situation:
        side = self.side(request)
        messages = self.without_side_prompt(request.messages) if side == "compaction" else request.messages
        walk = request.recall.fold(_Walk, messages, self)
        return Situation(
            request=request,
            user=walk.user,
            turn=max(walk.turn, 1),
            step=walk.replies + 1,
            results=_Outputs(self, walk.answered()),
            all_results=_Outputs(self, walk.answered(whole_conversation=True)),
            calls=walk.calls[walk.first_call :],
            tools=self.tools(request),
            image=walk.image,
            structured=self.wants_json(request),
            cli=self.cli,
            subagent=self.is_subagent(request),
            side=side,
        )

    def without_side_prompt(self, messages: Sequence[Message]) -> Sequence[Message]:
        """The conversation to be summarised: without the last user text, which asks for the summary."""
        for index in reversed(range(len(messages))):
            if messages[index].role == "user":
                return [*messages[:index], Message("user", messages[index].blocks[:-1])]
        return messages


def call(name: str, args: JsonObject) -> Call:
    return Call("", name, compact_json(args))


class _Outputs(Sequence[Output]):
    """Unwraps a result only when it is looked at: a long turn has hundreds, and most rules want the last."""

    def __init__(self, profile: Profile, answered: list[_Answered]) -> None:
        self._profile = profile
        self._answered = answered

    def __len__(self) -> int:
        return len(self._answered)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return _Outputs(self._profile, self._answered[index])
        return self._profile.output(*self._answered[index][1:])


class _Walk:
    """Goes through a conversation once, counting turns and replies."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.user = ""
        self.turn = 0
        self.replies = 0
        self.image = False
        self.calls: list[Call] = []
        self.first_call = 0
        self._in_reply = False
        self._waiting: dict[str, list[int]] = {}
        self._results: list[_Answered] = []
        self._first_result = 0

    def take(self, message: Message) -> None:
        if message.role == "assistant":
            self._take_reply(message)
        elif message.role == "user" and message.blocks:
            self._in_reply = False
            self._take_results(message)
        if (self.profile.cli or message.role == "system") and self._take_bookmark(message):
            return
        if message.role == "user" and message.blocks:
            self._take_prompts(message)

    def answered(self, whole_conversation: bool = False) -> list[_Answered]:
        """In call order."""
        return sorted(self._results[0 if whole_conversation else self._first_result :], key=itemgetter(0))

    def _take_reply(self, message: Message) -> None:
        if not self._in_reply:
            self.replies, self._in_reply, self._waiting = self.replies + 1, True, {}
        for block in message.blocks:
            if isinstance(block, Call):
                self._waiting.setdefault(block.id, []).append(len(self.calls))
                self.calls.append(block)
        self._in_reply = not message.ends_reply

    def _take_results(self, message: Message) -> None:
        for block in message.blocks:
            if isinstance(block, Result):
                # Google's calls and results need no ids, and then pair up by position.
                waiting = self._waiting.get(block.call_id)
                position = waiting.pop(0) if waiting else len(self.calls)
                known = self.calls[position] if position < len(self.calls) else Call(block.call_id, block.name, "")
                self._results.append((position, block, known))
                self.image |= bool(block.images)

    def _take_prompts(self, message: Message) -> None:
        for prompt in self.profile.prompts(message):
            # A picture sent just before its question is still part of the question.
            self._begin(self.turn + 1, prompt, keep_image=self.replies == 0)
        self.image |= any(isinstance(block, Image) for block in message.blocks)

    def _take_bookmark(self, message: Message) -> bool:
        for index, block in enumerate(message.blocks):
            if isinstance(block, Text) and (place := bookmark.find(block.text)):
                self._begin(place.turn, place.user, keep_image=False)
                self.replies, self._in_reply = place.step - 1, self.profile.acknowledges_summary
                if place.result is not None:
                    self._results.append((len(self.calls), Result("", place.result), Call("", "", "")))
                if message.role == "user" and message.blocks[index + 1 :]:
                    self._take_prompts(Message("user", message.blocks[index + 1 :]))
                return True
        return False

    def _begin(self, turn: int, user: str, keep_image: bool) -> None:
        self.turn, self.user, self.replies = turn, user, 0
        self.image &= keep_image
        self.first_call, self._first_result = len(self.calls), len(self._results)
