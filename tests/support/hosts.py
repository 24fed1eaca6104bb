"""Hosts that speak each two-way protocol on plain pipes, with the same few verbs for all three."""

import json
import os
from itertools import count


class Peer:
    ARGV = ()

    def __init__(self, write, lines, cwd=None):
        self._write, self._messages, self._ids = write, map(json.loads, lines), count()
        self.cwd = cwd and str(cwd)
        self.heard = []

    def send(self, *messages):
        """All in one write."""
        self._write("\n".join(map(json.dumps, messages)))

    def until(self, is_wanted=bool, **fields):
        for message in self._messages:
            self.heard.append(message)
            if fields.items() <= message.items() and is_wanted(message):
                return message
        raise EOFError

    def recall(self, is_wanted):
        """As `until`, but it may have come already."""
        return next(filter(is_wanted, self.heard), None) or self.until(is_wanted)


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def control_request(subtype, **fields):
    return {"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **fields}}


class ClaudeHost(Peer):
    ARGV = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
    ALLOWING = ("--dangerously-skip-permissions",)
    ASKING = ("--permission-prompt-tool", "stdio")

    def call(self, subtype, **fields):
        self.send(control_request(subtype, **fields))
        return self.until(type="control_response")["response"]

    def open(self):
        """The process is the session."""

    def prompt(self, session, text="go"):
        self.send(user(text))

    def interrupt(self, session):
        self.call("interrupt")

    def completes(self, turn):
        return self.until(type="result")["subtype"] == "success"

    def question(self):
        return self.until(type="control_request")["request_id"]

    def answer(self, question, result):
        response = {"subtype": "success", "request_id": question, "response": result}
        self.send({"type": "control_response", "response": response})


class _RpcHost(Peer):
    def request(self, method, /, **params):
        """Its id."""
        self.send({"id": (identifier := f"{method}#{next(self._ids)}"), "method": method, "params": params})
        return identifier

    def response(self, identifier):
        """The result, or else the error."""
        message = self.recall(lambda message: message.get("id") == identifier)
        return message.get("result", message.get("error"))

    def call(self, method, /, **params):
        return self.response(self.request(method, **params))

    def question(self):
        return self.until(lambda message: {"id", "method"} <= message.keys())["id"]

    def answer(self, question, result):
        self.send({"id": question, "result": result})


class CodexHost(_RpcHost):
    ARGV = ("app-server",)
    ALLOWING = ("-c", "approval_policy=never", "-c", "sandbox_mode=danger-full-access")
    ASKING = ("-c", "approval_policy=on-request", "-c", "sandbox_mode=read-only")

    def __init__(self, *pipes):
        super().__init__(*pipes)
        self.call("initialize", clientInfo={"name": "tests", "version": "1"}, capabilities={"experimentalApi": True})

    def open(self, **params):
        return self.call("thread/start", **params)["thread"]["id"]

    def prompt(self, thread, text="go"):
        return self.call("turn/start", threadId=thread, input=[{"type": "text", "text": text}])["turn"]["id"]

    def interrupt(self, thread, turn=""):
        return self.call("turn/interrupt", threadId=thread, turnId=turn)

    def ending(self, turn):
        def is_its_end(message):
            return message.get("method") == "turn/completed" and message["params"]["turn"]["id"] == turn

        return self.recall(is_its_end)["params"]["turn"]

    def completes(self, turn):
        return self.ending(turn)["status"] == "completed"


class GeminiHost(_RpcHost):
    ARGV = ("--acp",)
    ALLOWING = ("--yolo",)
    ASKING = ()

    def open(self, *servers):
        return self.call("session/new", cwd=self.cwd, mcpServers=servers)["sessionId"]

    def prompt(self, session, text="go"):
        return self.request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": text}])

    def interrupt(self, session):
        self.send({"method": "session/cancel", "params": {"sessionId": session}})

    def completes(self, turn):
        return self.response(turn).get("stopReason") == "end_turn"


HOSTS = {"claude": ClaudeHost, "codex": CodexHost, "gemini": GeminiHost}
# It says who it is through the named pipe `pid`, and then stays.
LINGERING = "echo $$ > pid; exec sleep 600"


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True
