"""A connector over openai-codex. Only its blocking client takes an approval handler, so that runs on threads."""

from asyncio import create_task, to_thread

from openai_codex.client import CodexClient, CodexConfig
from queueing import QueueingConnector

TOOLS = ("commandExecution", "fileChange")


class CodexConnector(QueueingConnector):
    async def open(self):
        harness = self.setup.harness
        config = CodexConfig(codex_bin=harness.path("codex"), cwd=str(harness.workspace), env=self.setup.env)
        self._client = CodexClient(config, self._decide)
        self._model = self.setup.model
        self.session_id = await to_thread(self._open_thread)

    def _open_thread(self):
        self._client.start()
        self._client.initialize()
        settings = {"model": self._model, "approvalPolicy": "untrusted", "sandbox": "danger-full-access"}
        if not self.setup.resume:
            return self._client.thread_start(settings).thread.id
        go_on = self._client.thread_fork if self.setup.fork else self._client.thread_resume
        return go_on(self.setup.resume, settings).thread.id

    def _decide(self, method, params):
        return {"decision": "accept" if self.approves(method.split("/")[1]) else "decline"}

    async def take_turn(self, text):
        settings = {"model": self._model, "outputSchema": self.setup.schema}
        self._starting = create_task(to_thread(self._client.turn_start, self.session_id, text, settings))
        turn_id, answer = (await self._starting).turn.id, ""
        while True:
            notice = await to_thread(self._client.next_turn_notification, turn_id)
            match notice.method, notice.payload.model_dump(mode="json"):
                case "item/agentMessage/delta", {"delta": piece}:
                    self.emit("text", text=piece)
                case "item/completed", {"item": {"type": "agentMessage"} as item}:
                    answer = item["text"]
                case "item/started", {"item": item} if item["type"] in TOOLS:
                    self.emit("tool_call", call_id=item["id"])
                case "item/completed", {"item": item} if item["type"] in TOOLS:
                    self.emit("tool_result", call_id=item["id"], is_error=item["status"] != "completed")
                case "thread/tokenUsage/updated", {"token_usage": {"last": last}}:
                    self.emit("usage", input_tokens=last["input_tokens"], output_tokens=last["output_tokens"])
                case "turn/completed", {"turn": turn}:
                    return turn["status"], turn["error"]["message"] if turn["error"] else answer

    async def interrupt(self):
        # The model can be at work before the turn's id has come back.
        await to_thread(self._client.turn_interrupt, self.session_id, (await self._starting).turn.id)

    async def set_model(self, model):
        self._model = model

    async def shut_down(self):
        await to_thread(self._client.close)
