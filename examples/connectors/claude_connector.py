"""A connector over claude-agent-sdk."""

import json

import claude_agent_sdk as sdk
from queueing import QueueingConnector


class ClaudeConnector(QueueingConnector):
    async def open(self):
        setup = self.setup
        options = sdk.ClaudeAgentOptions(
            cli_path=setup.harness.path("claude"),
            cwd=setup.harness.workspace,
            env=setup.env,
            model=setup.model,
            resume=setup.resume,
            fork_session=setup.fork,
            output_format=setup.schema and {"type": "json_schema", "schema": setup.schema},
            permission_mode="default",
            can_use_tool=self._can_use_tool,
            include_partial_messages=True,
        )
        self._client = sdk.ClaudeSDKClient(options)
        await self._client.connect()

    async def _can_use_tool(self, name, arguments, context):
        return sdk.PermissionResultAllow() if self.approves(name) else sdk.PermissionResultDeny(message="Denied.")

    async def take_turn(self, text):
        self._is_interrupted = False
        await self._client.query(text)
        async for message in self._client.receive_response():
            self._relay(message)
        self.session_id = message.session_id
        self.emit("usage", input_tokens=message.usage["input_tokens"], output_tokens=message.usage["output_tokens"])
        if message.is_error:
            return "interrupted" if self._is_interrupted else "failed", message.result or message.subtype
        return "completed", json.dumps(message.structured_output) if self.setup.schema else message.result

    def _relay(self, message):
        match message:
            case sdk.StreamEvent(event={"delta": {"text": piece}}):
                self.emit("text", text=piece)
            case sdk.AssistantMessage(content=[sdk.ToolUseBlock(id=call_id)]):
                self.emit("tool_call", call_id=call_id)
            case sdk.UserMessage(content=[sdk.ToolResultBlock(tool_use_id=call_id, is_error=is_error)]):
                self.emit("tool_result", call_id=call_id, is_error=bool(is_error))

    async def interrupt(self):
        self._is_interrupted = True
        await self._client.interrupt()

    async def set_model(self, model):
        await self._client.set_model(model)

    async def shut_down(self):
        await self._client.disconnect()
