"""Marketplaces and plugins in git repositories. Git may reach only this machine's files, or a server on loopback."""

import os
import shutil

from simulators.conversation import JsonObject
from simulators.harness.claude.commands.subcommand import Context
from simulators.harness.formats import lenient
from simulators.harness.system import process
from simulators.harness.system.errors import Exit

TIMEOUT = 120


def named_by(given: str) -> JsonObject | None:
    """The source that `URL#REF` means, when the URL is a repository's."""
    url, _, ref = given.partition("#")
    if url.startswith("git@") or (url.startswith(("http://", "https://", "ssh://")) and url.endswith(".git")):
        return {"source": "git", "url": url, **({"ref": ref} if ref else {})}
    return None


def label(source: JsonObject) -> str:
    return "@".join(filter(None, (lenient.text(source, "url"), lenient.text(source, "ref"))))


def clone(call: Context, source: JsonObject) -> str:
    """Returns a scratch folder, for `settle`."""
    url, folder = lenient.text(source, "url"), os.path.join(call.config.dir, "plugins", f"clone-{os.getpid()}")
    branch = ["--branch", ref] if (ref := lenient.text(source, "ref")) else []
    protocols = _protocols(call, url)
    done = _git(call, protocols, "clone", "--quiet", *branch, "--", url, folder)
    if done.exit == 0 and (commit := lenient.text(source, "sha")).isalnum():
        done = _git(call, protocols, "-C", folder, "checkout", "--quiet", commit)
    if done.exit != 0:
        shutil.rmtree(folder, ignore_errors=True)
        if protocols == "file" and not url.startswith("file:"):
            call.runtime.not_modelled("repositories on other machines. Git's `insteadOf` can name a local copy")
        raise Exit(1, f"✘ Failed to clone repository: {done.stderr.strip()}")
    return folder


def settle(scratch: str, folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os.renames(scratch, folder)


def head(call: Context, folder: str) -> str:
    return _git(call, "file", "-C", folder, "rev-parse", "HEAD").stdout.strip()


def _protocols(call: Context, url: str) -> str:
    try:
        call.runtime.check_url(url)
    except ValueError:
        return "file"
    return "file:http:https"


def _git(call: Context, protocols: str, *words: str) -> process.Finished:
    env = call.config.env | {"GIT_ALLOW_PROTOCOL": protocols, "GIT_TERMINAL_PROMPT": "0"}
    return process.run(["git", *words], call.config.cwd, env, call.runtime.cancel, timeout=TIMEOUT)
