"""A fake's side of the journal. Records go to the scope in SIM_SCOPE, and to the file in SIM_JOURNAL."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.system import http
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.errors import Fatal

if TYPE_CHECKING:
    from typing import Literal, overload

    from simulators.journal import shapes

_TIMEOUT = 10


class Recorder:
    def __init__(self, cli: str, env: Mapping[str, str]) -> None:
        self._cli = cli
        self._env = env
        self._scope = env.get("SIM_SCOPE", "")
        self._file = env.get("SIM_JOURNAL", "")
        self.is_on = bool(self._scope or self._file)
        self.process = ""
        """Its name in the journal, from its start on."""
        # Its own switch, which nothing sets: an interrupted turn is still recorded.
        self._patient = Cancel()

    if TYPE_CHECKING:

        @overload
        def write(self, kind: Literal["request"], fields: shapes.RequestFields) -> None: ...
        @overload
        def write(self, kind: Literal["start"], fields: shapes.StartFields) -> None: ...
        @overload
        def write(self, kind: Literal["stdin"], fields: shapes.StdinFields) -> None: ...
        @overload
        def write(self, kind: Literal["exit"], fields: shapes.ExitFields) -> None: ...
        @overload
        def write(self, kind: Literal["hook"], fields: shapes.HookFields) -> None: ...
        @overload
        def write(self, kind: Literal["approval"], fields: shapes.ApprovalFields) -> None: ...
        @overload
        def write(self, kind: Literal["tool"], fields: shapes.ToolFields) -> None: ...
        @overload
        def write(self, kind: Literal["unsupported"], fields: shapes.UnsupportedFields) -> None: ...

    def write(self, kind: str, fields: Mapping[str, object]) -> None:
        if not self.is_on:
            return
        from simulators import journal, redaction

        who = {"cli": self._cli, "run": self._env.get("SIM_RUN") or self.process, "process": self.process}
        secrets = redaction.could_be_real(redaction.secrets_in(self._env))
        entry = journal.record(kind, {**who, **fields}, secrets)
        if "sent" in entry:
            from simulators.journal import arrival

            entry["sent"] = arrival.within(entry["reply"], entry["sent"])
        if self._scope:
            report = json.dumps(entry | {"secrets": self._to_share(secrets, fields)})
            answer = self._ask("POST", "journal", report.encode())
            if kind == "start":
                self.process = json.loads(answer).get("process", "")
                entry |= {"run": entry["run"] or self.process, "process": self.process}
        try:
            if self._file and kind == "start" and not self.process:
                self.process = journal.append_start(self._file, entry)["process"]
            elif self._file:
                journal.append(self._file, entry)
        except OSError as error:
            raise Fatal(f"cannot write the journal {self._file} (SIM_JOURNAL): {error.strerror}") from None

    def _to_share(self, secrets: list[str], fields: Mapping[str, object]) -> list[str]:
        """The provider journals the requests, so it must know what to mask. Only one that has shown leaves the host."""
        if not self._env.get("SIM_ALLOW_REMOTE") or http.address(self._scope).is_loopback:
            return secrets
        shown = json.dumps(fields)
        return [secret for secret in secrets if json.dumps(secret)[1:-1] in shown]

    def write_start(self, argv: Sequence[str], cwd: str) -> None:
        if self.is_on:
            from simulators.redaction import mask_settings

            self.write("start", {"argv": list(map(mask_settings, argv)), "cwd": cwd})

    def write_message(self, line: str) -> None:
        """One that a host has sent in a two-way protocol."""
        if self.is_on:
            from simulators.redaction import mask_settings

            self.write("stdin", {"text": f"{mask_settings(line)}\n"})

    def settings(self) -> JsonObject:
        """The `seed`, `clock` and `harness` of the scope's scenario."""
        settings: JsonObject = json.loads(self._ask("GET", "settings", b"")) if self._scope else {}
        return settings

    def vouched(self, fingerprints: Sequence[str]) -> list[str]:
        """Those of the calls that the scope lets really run."""
        question = json.dumps({"calls": " ".join(fingerprints)}).encode()
        return list(json.loads(self._ask("POST", "permits", question))["may_run"])

    def _ask(self, method: str, route: str, body: bytes) -> bytes:
        try:
            if not http.address(self._scope).is_loopback and not self._env.get("SIM_ALLOW_REMOTE"):
                raise ValueError("it is not on loopback, and SIM_ALLOW_REMOTE is not set")
            headers = {"content-type": "application/json"}
            if token := self._env.get("SIM_TOKEN"):
                headers["authorization"] = f"Bearer {token}"
            response = http.send(method, f"{self._scope}/{route}", headers, body, self._patient, _TIMEOUT)
            content = response.read()
            if response.status == 401:
                raise ValueError("set SIM_TOKEN to the server's token")
            if response.status >= 300:
                raise ValueError(content.decode(errors="replace"))
        except (OSError, ValueError) as error:
            raise Fatal(f"cannot reach the provider's scope {self._scope} (SIM_SCOPE): {error}") from None
        return content
