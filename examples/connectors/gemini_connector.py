"""A connector over agent-client-protocol, to `gemini --acp`."""

from contextlib import AsyncExitStack

import acp
from acp import schema
from queueing import QueueingConnector


class GeminiConnector(QueueingConnector):
    async def open(self):
        await self._start(self.setup.model, self.setup.resume)

    async def _start(self, model, session_id):
        harness, cwd = self.setup.harness, str(self.setup.harness.workspace)
        self._stack = AsyncExitStack()
        spawn = acp.spawn_agent_process(self, harness.path("gemini"), "--acp", "-m", model, env=self.setup.env, cwd=cwd)
        self._agent, _ = await self._stack.enter_async_context(spawn)
        await self._agent.initialize(acp.PROTOCOL_VERSION)
        if session_id:
            await self._agent.load_session(cwd, session_id, [])
        self.session_id = session_id or (await self._agent.new_session(cwd, mcp_servers=[])).session_id

    async def take_turn(self, text):
        self._answer, self._is_whole = "", False
        prompt = [schema.TextContentBlock(type="text", text=text)]
        response = await self._agent.prompt(session_id=self.session_id, prompt=prompt)
        if response.stop_reason == "cancelled":
            return "interrupted", ""
        # gemini says `end_turn` even when it has given up on a broken stream. Only a whole reply has its usage.
        return ("completed", self._answer) if self._is_whole else ("failed", "the answer broke off")

    async def session_update(self, session_id, update, **rest):
        match update:
            case schema.AgentMessageChunk(content=content) if self._running:
                self._answer, self._is_whole = self._answer + content.text, False
                self.emit("text", text=content.text)
            case schema.UsageUpdate():
                self._is_whole = True
            case schema.ToolCallStart():
                self._answer = ""
                self.emit("tool_call", call_id=update.tool_call_id)
            case schema.ToolCallProgress(status="completed" | "failed"):
                self.emit("tool_result", call_id=update.tool_call_id, is_error=update.status == "failed")

    async def request_permission(self, session_id, tool_call, options, **rest):
        kind = "allow_once" if self.approves(tool_call.title) else "reject_once"
        chosen = next(option.option_id for option in options if option.kind == kind)
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=chosen))

    async def interrupt(self):
        await self._agent.cancel(self.session_id)

    async def set_model(self, model):
        # This SDK has no method for the request that gemini takes, so the session moves to a new process.
        await self.shut_down()
        await self._start(model, self.session_id)

    async def shut_down(self):
        await self._stack.aclose()
