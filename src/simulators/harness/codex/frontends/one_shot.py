"""`codex exec`: one turn, in a new thread or a saved one."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.agent.endings import Ended
from simulators.harness.codex.conversation import prompts, warnings
from simulators.harness.codex.conversation.endings import has_completed
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.frontends.output import JsonPrinter, Printer, TextPrinter
from simulators.harness.codex.settings import flags, validation
from simulators.harness.codex.settings.config import BUILT_IN_PROVIDER, Config
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.codex.store import transcript
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.codex.tools.toolbox import Toolbox
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.code_review import Review


def run(runtime: Runtime, invocation: Invocation) -> int:
    config = Config(runtime, invocation)
    review = _review(runtime, invocation) if invocation.path[-1] == "review" else None
    prompt = review.subject if review else _prompt(runtime, invocation.name, invocation.thread_and_prompt[1])
    schema = _read_schema(invocation.last("--output-schema"))
    _check_surroundings(runtime, config, invocation)
    _write_last_message(invocation, "")
    runtime.begin_run(config.home)
    thread = _open_thread(runtime, config, invocation, prompt or "")
    if earlier := thread.settings:
        if thread.origin == "resume" and os.path.isdir(earlier["cwd"]):
            config = Config(runtime, invocation, earlier["cwd"])
        config.carry_over(earlier, resumed=thread.origin == "resume")
    printer = JsonPrinter(runtime) if "--json" in invocation else TextPrinter(runtime)
    session = Session(runtime, config, thread, Toolbox(), printer)
    session.requests.output_schema = schema
    printer.thread_started(session, prompt)
    status = 0 if prompt is None else _run_turn(session, printer, invocation, prompt, review)
    session.close()
    return status


def _check_surroundings(runtime: Runtime, config: Config, invocation: Invocation) -> None:
    is_excused = "--skip-git-repo-check" in invocation or flags.BYPASS in invocation
    if not config.git_root and not is_excused and runtime.needs_trust(config.base_url):
        raise Exit(1, "Not inside a trusted directory and --skip-git-repo-check was not specified.")
    if config.skips_project:
        runtime.console.err("warning: Untrusted project-local configuration is disabled. Run `codex exec --trust`.\n")
    needs_login = config.provider_name == BUILT_IN_PROVIDER and not config.settings.get("openai_base_url")
    if needs_login and runtime.needs_credentials(config.base_url) and not config.built_in_key():
        raise Exit(1, "Error: Not logged in. Run `codex login` or set CODEX_API_KEY.")


def _run_turn(session: Session, printer: Printer, invocation: Invocation, prompt: str, review: Review | None) -> int:
    if review:
        session.open_turn()
        ending = review.conduct(session, warnings.tell_of_start)
    else:
        warnings.tell_of_start(session)
        session.begin_turn()
        ending = session.run_turn(prompts.user_message(prompt, invocation.images))
    if not has_completed(ending) and ending.reason is not Ended.INTERRUPTED:
        printer.error(ending.message)
    if review:
        review.conclude(session)
    session.finish_turn(ending)
    if has_completed(ending):
        _write_last_message(invocation, session.last_message or "")
        printer.turn_completed(session)
        return 0
    if ending.reason is Ended.INTERRUPTED:
        printer.turn_interrupted(session)
    else:
        printer.turn_failed(session, ending.message)
    return 1


def _review(runtime: Runtime, invocation: Invocation) -> Review:
    from simulators.harness.codex.conversation.code_review import Review

    title = invocation.last("--title")
    targets = {
        "--uncommitted": {"type": "uncommittedChanges"},
        "--base": {"type": "baseBranch", "branch": invocation.last("--base")},
        "--commit": {"type": "commit", "sha": invocation.last("--commit"), "title": title},
    }
    flag, given = next(filter(invocation.__contains__, targets), ""), invocation.thread_and_prompt[1]
    if title and flag != "--commit":
        raise invocation.refusal("the following required arguments were not provided:\n  --commit <SHA>")
    if flag and given is not None:
        raise invocation.refusal(f"the argument '{flag}' cannot be used with '[PROMPT]'")
    if flag:
        return Review(targets[flag])
    if given is None:
        raise Exit(1, "Error: Specify --uncommitted, --base, --commit, or provide custom review instructions")
    if not (instructions := _prompt(runtime, invocation.name, given) or "").strip():
        raise Exit(1, "Error: Review prompt cannot be empty")
    return Review({"type": "custom", "instructions": instructions})


def _prompt(runtime: Runtime, command: str, given: str | None) -> str | None:
    """None: a fork that is to take no turn."""
    if given is None and command == "exec fork":
        return None
    if given is None or given == "-":
        if given is None and os.isatty(0):
            raise Exit(1, "No prompt provided. Either specify one as an argument or pipe the prompt into stdin.")
        if not (text := _stdin(runtime, "" if given else "Reading prompt from stdin...\n")):
            raise Exit(1, "No prompt provided via stdin.")
        return text
    if command == "exec" and not os.isatty(0) and (text := _stdin(runtime, "Reading additional input from stdin...\n")):
        return f"{given}\n\n<stdin>\n" + text.removesuffix("\n") + "\n</stdin>"
    return given


def _stdin(runtime: Runtime, notice: str) -> str:
    """Empty when it is blank."""
    runtime.console.err(notice)
    text = (runtime.read_stdin() or "").encode().decode("utf-8-sig")
    return text if text.strip() else ""


def _read_schema(path: str) -> JsonObject | None:
    if not path:
        return None
    try:
        schema: JsonObject = validation.parse(files.read_text(path))
    except OSError as error:
        raise Exit(1, f"Failed to read output schema file {path}: {validation.os_error(error)}") from None
    except validation.Invalid as error:
        raise Exit(1, f"Output schema file {path} is not valid JSON: {error}") from None
    return schema


def _write_last_message(invocation: Invocation, text: str) -> None:
    if path := invocation.last("--output-last-message"):
        try:
            with open(path, "w", encoding="utf-8", errors="replace", newline="") as file:
                file.write(text)
        except OSError as error:
            raise Exit(1, f'Error: Failed to open last message file "{path}": {validation.os_error(error)}') from None


def _open_thread(runtime: Runtime, config: Config, invocation: Invocation, prompt: str) -> Thread:
    reference, _ = invocation.thread_and_prompt
    keep, forking = "--ephemeral" not in invocation, invocation.name == "exec fork"
    saved = None
    if "--last" in invocation:
        saved = transcript.newest(config.home, None if "--all" in invocation else config.cwd)
    elif reference and transcript.is_id(reference):
        if not (saved := transcript.find(config.home, reference)):
            method = f"thread/{invocation.path[-1]}"
            raise Exit(1, f"Error: {method}: {method} failed: no rollout found for thread id {reference} (code -32600)")
    elif forking:
        raise Exit(1, f"Error: Session not found: {reference}")
    if saved and not forking:
        return Thread.resume(runtime, saved, keep)
    thread = Thread.start(runtime, config, keep, invocation.last("--thread-source", "user"), prompt)
    if saved:
        source = Thread.resume(runtime, saved, keep=False)
        thread.inherit(source.id, source.entries)
    return thread
