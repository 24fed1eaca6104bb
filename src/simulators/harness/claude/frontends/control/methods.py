"""What each control request of the host does. The reader calls them, with the reporter's lock held."""

from collections.abc import Callable

from simulators.conversation import JsonObject
from simulators.harness.claude.frontends.control import backlog, catalogue, model_switch, options
from simulators.harness.claude.frontends.control.approvals import HostApprover
from simulators.harness.claude.frontends.control.callbacks import Callbacks
from simulators.harness.claude.frontends.control.connection import Connection, Request, RequestFailed
from simulators.harness.claude.frontends.control.hosted_servers import ServerRequests
from simulators.harness.claude.frontends.control.session import LiveSession
from simulators.harness.claude.settings import flags
from simulators.harness.claude.store.checkpoints import Checkpoints
from simulators.harness.formats import lenient

_BYPASSING = ("--dangerously-skip-permissions", "--allow-dangerously-skip-permissions")


class Methods:
    def __init__(self, session: LiveSession, connection: Connection) -> None:
        self._session = session
        self._shared = shared = session.shared
        self._turns = session.turns
        self._connection = connection
        self._servers = servers = ServerRequests(session, connection)
        approver = HostApprover(session.reporter, connection)
        self._callbacks = Callbacks(shared, connection, approver)
        shared.hooks.call_back = self._callbacks.run
        shared.toolbox.approver = approver if shared.config.prompt_tool == "stdio" else None
        self._may_bypass = shared.permissions.mode == "bypassPermissions" or any(
            flag in shared.config.arguments for flag in _BYPASSING
        )
        self._has_begun = False
        shared.workspace.checkpoints = (
            Checkpoints() if shared.config.is_on("CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING") else None
        )
        self._handlers: dict[str, Callable[[Request], None]] = {
            "initialize": self._initialize,
            "interrupt": self._interrupt,
            "cancel_async_message": self._cancel_message,
            "end_session": self._end_session,
            "set_model": lambda request: model_switch.handle(session, request),
            "set_permission_mode": self._set_mode,
            "set_max_thinking_tokens": self._pass_over,
            "apply_flag_settings": self._apply_settings,
            "rename_session": self._rename,
            "reload_skills": self._reload_skills,
            "seed_read_state": self._seed_read_state,
            "stop_task": self._stop_task,
            "rewind_files": self._rewind_files,
            "list_models": lambda request: request.reply({"models": catalogue.model_list(session)}),
            "get_settings": lambda request: request.reply(catalogue.settings(session)),
            "get_context_usage": lambda request: request.reply(catalogue.context_usage(session)),
            "get_usage": lambda request: request.reply(catalogue.usage(shared)),
            "mcp_status": servers.report,
            "mcp_toggle": servers.toggle,
            "mcp_reconnect": servers.reconnect,
            "mcp_set_servers": servers.replace,
            "mcp_message": Request.reply,
        }

    def handle(self, request: Request) -> None:
        try:
            self._handlers.get(request.subtype, self._unsupported)(request)
        except RequestFailed as failure:
            request.refuse(failure)

    def submit(self, prompt: backlog.Prompt) -> None:
        """The first prompt connects the hosted servers, if no `initialize` has."""
        if not self._has_begun:
            self._has_begun = True
            self._servers.connect_hosted([], {})
        self._turns.submit(prompt)

    def _unsupported(self, request: Request) -> None:
        self._shared.runtime.not_modelled(f"the control request {request.subtype}")
        raise RequestFailed(f"Unsupported control request subtype: {request.subtype}", error_code="unsupported_request")

    def _pass_over(self, request: Request) -> None:
        self._shared.runtime.not_modelled(f"the control request {request.subtype}")
        request.reply()

    def _initialize(self, request: Request) -> None:
        fields, is_repeated = request.fields, self._has_begun
        applied = options.applied_at_launch(self._shared.config.arguments, fields)
        if fields.get("hooks") is not None:
            self._callbacks.register(fields["hooks"])
            applied["hooks_applied"] = True
        self._has_begun = True
        options.apply(self._session, fields)
        self._servers.connect_hosted(
            lenient.strings(fields, "sdkMcpServers"), lenient.mapping(fields, "sdkMcpServerConfigs")
        )
        request.reply(
            catalogue.overview(self._session) | applied,
            pending_permission_requests=self._connection.pending("can_use_tool"),
            pending_user_dialog_requests=[],
        )
        if is_repeated:
            self._shared.tasks.list_running()

    def _interrupt(self, request: Request) -> None:
        turns = self._turns
        turns.interrupt()
        self._connection.withdraw_all()
        answer: JsonObject = {}
        if request.fields.get("cancel_queued") is True:
            answer["cancelled"] = turns.drop([prompt for prompt in turns.backlog.prompts if prompt.uuid])
        request.reply({"still_queued": backlog.uuids(turns.backlog.prompts), **answer})

    def _cancel_message(self, request: Request) -> None:
        uuid, waiting = lenient.text(request.fields, "message_uuid"), self._turns.backlog.prompts
        found = self._turns.drop([prompt for prompt in waiting if uuid and prompt.uuid == uuid])
        request.reply({"cancelled": True, "message_uuid": uuid} if found else {"cancelled": False})

    def _end_session(self, request: Request) -> None:
        self._turns.interrupt()
        self._connection.withdraw_all()
        self._turns.drop(self._turns.backlog.prompts)
        request.reply()
        self._connection.hang_up()

    def _set_mode(self, request: Request) -> None:
        if not (mode := flags.mode_named(lenient.text(request.fields, "mode"))):
            known = ", ".join(sorted(set(flags.MODES) - {"manual"}))
            raise RequestFailed(f"Cannot set permission mode: must be one of {known}", error_code="invalid_mode")
        if mode == "bypassPermissions" and not self._may_bypass:
            why = f"the session was not launched with {_BYPASSING[0]}"
            raise RequestFailed(f"Cannot set permission mode to {mode} because {why}", error_code="bypass_not_launched")
        request.reply({"mode": mode})
        self._shared.permissions.set_mode(mode)

    def _apply_settings(self, request: Request) -> None:
        options.apply_settings(self._session, lenient.mapping(request.fields, "settings"))
        request.reply()

    def _rename(self, request: Request) -> None:
        if not (title := lenient.text(request.fields, "title").strip()):
            raise RequestFailed("title must be non-empty")
        self._shared.record.rename(
            title, **({"renamed_remotely": True} if self._shared.record.transcript.history else {})
        )
        request.reply()

    def _reload_skills(self, request: Request) -> None:
        self._shared.definitions.reload()
        listed = catalogue.commands(self._shared)
        request.reply({"skills": [{k: v for k, v in one.items() if k != "descriptionEnding"} for one in listed]})

    def _seed_read_state(self, request: Request) -> None:
        self._shared.workspace.seen_files[self._shared.config.absolute(lenient.text(request.fields, "path"))] = None
        request.reply()

    def _stop_task(self, request: Request) -> None:
        for task in self._shared.tasks.background:
            if task.id == request.fields.get("task_id") and not task.has_ended:
                task.stop()
        request.reply({})

    def _rewind_files(self, request: Request) -> None:
        checkpoints, prompt_id = self._shared.workspace.checkpoints, lenient.text(request.fields, "user_message_id")
        is_preview = request.fields.get("dry_run")
        if not checkpoints or prompt_id not in checkpoints:
            problem = "No file checkpoint found for this message." if checkpoints else "File rewinding is not enabled."
            if not is_preview:
                raise RequestFailed(problem)
            request.reply({"canRewind": False, "error": problem})
            return
        try:
            outcome = checkpoints.preview(prompt_id) if is_preview else {"skippedLinks": 0}
            if not is_preview:
                checkpoints.rewind(prompt_id)
        except OSError as error:
            raise RequestFailed(f"Failed to rewind: {error}") from None
        request.reply({"canRewind": True, **outcome})
