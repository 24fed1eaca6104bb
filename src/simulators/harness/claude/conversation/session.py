"""The main conversation: prompts come in, and each ends in a result."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject, Message, Reply, Request, compact_json
from simulators.harness.agent.endings import Ending, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.claude.conversation import blocked_prompts as objections
from simulators.harness.claude.conversation import prompts, turn
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.conversation.shared import App
from simulators.harness.claude.conversation.turn import Turn
from simulators.harness.claude.settings import models, plugins
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.claude.settings.models import Ledger
from simulators.harness.claude.store import transcript
from simulators.harness.claude.tools import declarations as tools
from simulators.harness.formats import lenient
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.system.cancel import Interrupted
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.claude.hooks.answers import Verdict
    from simulators.harness.claude.tools.calls import Use

LOCAL_COMMANDS = {"compact": "Replace the conversation with a summary", "clear": "Begin a new conversation"}
_OUTPUT_ATTEMPTS = 5


class Session(Dialogue):
    def __init__(self, app: App) -> None:
        arguments = app.config.arguments
        super().__init__(app, app.transcript, "", "", [])
        self.agent_name = arguments.last("--agent") or app.config.settings.get("agent", "")
        self.model_name = self.chosen_model = self.configured_model()
        self.take_stock()
        self.identity = {"agent_type": self.agent_name} if self.agent_name else {}
        self.max_turns = int(lenient.number(arguments.last("--max-turns")))
        self.loop = Agent(self)
        self.has_failed = False
        """Whether the last result was an error."""
        self.is_verbatim = False
        """The prompt is only text, even if it looks like a command or mentions a file."""
        self._results = 0
        self._content: Json = ""

    def configured_model(self) -> str:
        config = self.app.config
        own = lenient.text(self._agent.fields, "model").removeprefix("inherit")
        named = config.arguments.last("--model") or own or config.env.get("ANTHROPIC_MODEL")
        return models.resolve(named or config.settings.get("model", ""), config.env)

    def take_stock(self) -> None:
        """Work out the system prompt and the tools, which a host can change."""
        config = self.app.config
        base = config.prompt("--system-prompt") or self._agent.body or prompts.SYSTEM
        system = "\n\n".join(filter(None, [base, config.prompt("--append-system-prompt")]))
        self.equip(system, tools.narrowed(tools.offered(self.app), self._agent))

    def run(self, content: Json, origin: JsonObject | None = None) -> Ending:
        """One turn, up to its result. `content` is text or blocks; `origin` says who began it, if not the user."""
        app = self.app
        self.turn, self.model_name = Turn(self.runtime.clock.now()), self.chosen_model
        self.turn.extra = {"origin": origin} if origin else {}
        app.prompt_id, app.denials, app.granted = self.runtime.ids.uuid(), [], []
        self._content = content
        ending = self.loop.run_turn(Message("user", prompts.blocks_of({"content": content})))
        if failure := self.turn.failure:
            fields = {**self.model_fields(), "error": failure.category, "last_assistant_message": failure.text}
            try:
                app.hooks.fire("StopFailure", fields, failure.category)
            except Interrupted:
                app.events.is_muted |= app.is_terminated
        self.conclude(ending)
        return ending

    def conclude(self, ending: Ending) -> None:
        app = self.app
        result = self.turn.result(app, ending) | {"result_index": self._results}
        self._results += 1
        self.has_failed = bool(result["is_error"])
        self.transcript.remark("cost-state", totalCostUSD=app.ledger.cost, modelUsage=result["modelUsage"])
        app.events.result(result, turn.plain_text(result, self._budget), app.recent.report())
        app.recent = Ledger()

    def accept(self, prompt: Message) -> None:
        app, text = self.app, prompt.text
        self.transcript.remark("queue-operation", operation="enqueue", timestamp=self.runtime.clock.iso(), content=text)
        name, arguments = _slash_command("" if self.is_verbatim else text)
        if name in LOCAL_COMMANDS and name in self.command_names():
            from simulators.harness.claude.conversation import local_commands as local

            local.run(self, name, arguments)
        verdicts = [self.fire_on_prompt("UserPromptSubmit", {"prompt": text})]
        if (command := app.definitions.commands.get(name)) and not verdicts[0].blocks:
            about = {"command_name": name, "command_args": arguments, "command_source": command.source}
            fields = {"expansion_type": "slash_command", **about, "prompt": text}
            verdicts.append(self.fire_on_prompt("UserPromptExpansion", fields, name))
        if title := lenient.text(verdicts[0].specific, "sessionTitle"):
            app.rename(title)
        self.announce()
        for verdict in verdicts:
            verdict.announce(app.events)
            if objection := objections.heed(self, verdict, text):
                self.turn.extra |= objection.result_fields
                raise TurnOver("local", objection.text)
        if command:
            self._expand(name, command, arguments)
        else:
            self.keep_prompt(self._content)
            self._attach_mentions("" if self.is_verbatim else text)

    def keep_prompt(self, content: Json, **fields: Json) -> JsonObject:
        return self.transcript.add_user(content, promptId=self.app.prompt_id, permissionMode=self.app.mode, **fields)

    def on_local_command(self, invocation: str) -> None:
        """`/clear` or `/compact` has done its work."""

    def announce(self) -> None:
        """The `init` event, which opens every turn."""
        app, config = self.app, self.app.config
        self.turn.is_announced = True
        app.events.system(
            "init",
            cwd=app.cwd,
            tools=[tools.public(name) for name in self.tool_names],
            mcp_servers=[server.describe() for server in app.servers],
            model=self.model_name,
            permissionMode=app.mode,
            slash_commands=self.command_names(),
            terminal_slash_commands=[],
            apiKeySource="ANTHROPIC_API_KEY" if app.has_key else "none",
            claude_code_version=self.runtime.version,
            output_style=lenient.text(config.settings, "outputStyle") or "default",
            agents=list(app.definitions.agents),
            skills=[name for name, skill in app.definitions.skills.items() if skill.is_for_users],
            plugins=[plugin.describe() for plugin in app.plugins],
            **plugins.problems(config, app.plugins),
            capabilities=[],
            analytics_disabled=True,
            product_feedback_disabled=True,
            served_by_anthropic=False,
            sandbox_enabled=False,
            memory_paths={"auto": os.path.join(transcript.project_folder(config), "memory", "")},
            original_cwd=config.cwd,
            additional_directories=config.added_folders,
            **turn.FAST_MODE,
            per_turn_effort_active=bool(models.family(self.model_name)),
            ultrathink_available=False,
            ultrathink_typed_raises=False,
            view_mode="default",
        )

    def request(self, attempt: int) -> Request:
        config = self.app.config
        if self.runtime.needs_credentials(config.base_url) and not prompts.credential(config):
            from simulators.harness.claude.conversation import failures

            self.fail(failures.no_credential())
        if attempt == 1 and self.app.events.is_partial:
            self.app.events.system("status", status="requesting")
        return super().request(attempt)

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float:
        from simulators.harness.claude.conversation import compaction, failures

        if failures.is_too_long(error) and attempt == 1 and compaction.on_overflow(self):
            return 0
        return super().on_failure(error, exchange, attempt)

    def on_reply(self, reply: Reply) -> None:
        usage_before = self.turn.usage
        super().on_reply(reply)
        if reply.text:
            self.display(reply.text)
        if 0 < lenient.number(self._budget) <= self.app.ledger.cost:
            # The real CLI stops before it has added this reply to the turn's usage.
            self.turn.usage = usage_before
            raise TurnOver("budget_exhausted", f"Reached maximum budget (${self._budget})")

    def display(self, text: str) -> None:
        self.turn.id = self.turn.id or self.runtime.ids.uuid()
        ids = {"turn_id": self.turn.id, "message_id": self.runtime.ids.uuid()}
        self.app.hooks.fire("MessageDisplay", {**ids, "index": 0, "final": True, "delta": text})

    def after_results(self, uses: Sequence[Use]) -> None:
        for use in (use for use in uses if use.name == tools.OUTPUT_TOOL):
            if not use.is_error:
                self.turn.text = compact_json(use.args)
                self.turn.extra["structured_output"] = use.args
                # Stop hooks are told, but cannot keep the turn going.
                self.fire_stop(self.stop_fields(""))
                raise TurnOver("completed")
            self.turn.bad_outputs += 1
        limit = self.app.config.number("MAX_STRUCTURED_OUTPUT_RETRIES", 0) or _OUTPUT_ATTEMPTS
        if self.turn.bad_outputs >= limit:
            message = f"Failed to provide valid structured output after {limit} attempts"
            message += f" — last StructuredOutput error: {uses[-1].output}"
            raise TurnOver("structured_output_retry_exhausted", message)

    def is_sent_back(self, last_text: str) -> bool:
        if tools.OUTPUT_TOOL in self.tool_names and self.turn.is_first("output nudge"):
            self.nudge(prompts.OUTPUT_NUDGE)
            return True
        return super().is_sent_back(last_text)

    @property
    def _agent(self) -> Definition:
        agents, name = self.app.definitions.agents, self.agent_name or "claude"
        if name not in agents:
            raise Exit(1, f"--agent '{name}' not found. Available agents: {', '.join(agents)}")
        return agents[name]

    @property
    def _budget(self) -> str:
        return self.app.config.arguments.last("--max-budget-usd")

    def command_names(self) -> list[str]:
        is_off = "--disable-slash-commands" in self.app.config.arguments
        offered = [name for name, command in self.app.definitions.commands.items() if command.is_for_users]
        return [] if is_off else [*offered, *LOCAL_COMMANDS]

    def _attach_mentions(self, text: str) -> None:
        if "@" in text:
            from simulators.harness.claude.tools import expansion

            self.notes += expansion.mentioned_files(self.app, text)

    def fire_on_prompt(self, event: str, fields: JsonObject, subject: str | None = None) -> Verdict:
        return self.app.hooks.fire(event, {"permission_mode": self.app.mode, **self.identity, **fields}, subject)

    def _expand(self, name: str, command: Definition, arguments: str) -> None:
        from simulators.harness.claude.conversation import local_commands as local
        from simulators.harness.claude.tools import expansion

        if not command.is_for_users:
            local.refuse_skill(self, name)
        self.keep_prompt(expansion.invocation(name, arguments))
        try:
            text = expansion.expand(self.app, command, arguments)
        except expansion.ExpansionFailed as failure:
            local.fail(self, name, str(failure), shell_line_end=failure.end)
        self.transcript.add_user([{"type": "text", "text": text}], isMeta=True)
        self._attach_mentions(text)
        if model := lenient.text(command.fields, "model"):
            self.model_name = models.resolve(model, self.app.config.env)


def _slash_command(text: str) -> tuple[str, str]:
    """Its name and its arguments; both empty for any other prompt."""
    words = text[1:].split(None, 1) if text.startswith("/") else []
    return "".join(words[:1]), "".join(words[1:]).strip()
