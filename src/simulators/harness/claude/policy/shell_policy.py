"""Which shell commands run without asking."""

from __future__ import annotations

import re

from simulators.conversation import JsonObject
from simulators.harness.claude.policy import decisions, rules, shell_syntax
from simulators.harness.claude.policy.decisions import Decision
from simulators.harness.claude.policy.permissions import Permissions
from simulators.harness.claude.policy.shell_syntax import Part

# What each program does with the files that it names, as the refusal words it.
_FILE_READERS = {
    "cat": "concatenate files from",
    "cd": "change directories to",
    "cut": "extract columns from files in",
    "diff": "compare files from",
    "du": "measure files in",
    "file": "examine file types in",
    "find": "search files in",
    "grep": "search for patterns in files from",
    "head": "read the beginning of files from",
    "jq": "process JSON from files in",
    "ls": "list files in",
    "nl": "number lines of files in",
    "rg": "search for patterns in files from",
    "sort": "sort contents of files from",
    "stat": "read file stats from",
    "tail": "read the end of files from",
    "tree": "list files in",
    "wc": "count lines/words/bytes in files from",
}
_HARMLESS = {
    *("[", "basename", "date", "dirname", "echo", "false", "id", "printf", "pwd", "realpath", "seq", "sleep"),
    *("test", "tr", "true", "type", "uname", "uniq", "which", "whoami"),
}
_READING_FORMS = (
    r"git (?:blame|cat-file|describe|diff|for-each-ref|grep|log|ls-files|merge-base|rev-list|rev-parse|shortlog|show"
    r"|stash list|stash show|status|worktree list)(?: .*)?|git reflog(?: show.*| -.*)?|git remote(?: -v| --verbose)?"
    r"|git (?:branch|tag)(?: -[arv]+| --(?:all|remotes|show-current|verbose|(?:format|sort)=.*)"
    r"| (?:-l|--list|--contains|--(?:no-)?merged|--points-at)(?: [^-]\S*)?)*"
    r"|git config --get [\w.-]+|xargs (?:echo|grep|head|printf|tail|wc)(?: .*)?"
    r"|(?:node|python3?) --version|sed -n [\d,$]+p(?: [\w./]+)*"
)
_KNOWN_VARIABLES = {"HOME", "PATH", "PWD", "SHELL", "TMPDIR", "USER"}
_ACTING_OPTIONS = {
    "find": ("-delete", "-exec", "-ok", "-fprint"),
    "sort": ("-o", "--output"),
    "tree": ("-o",),
    "git": ("--output", "-O", "--open-files"),
}
_FILE_CHANGERS = {"cp", "mkdir", "mv", "rm", "rmdir", "touch"}
_SUBSTITUTION = r"sed -i s/[^/]*/[^/]*/[gi\d]*"
_NEEDS_APPROVAL = "This command requires approval"


def only_reads(part: Part) -> bool:
    return not part.writes and _is_reader(part)


def names_denied_path(permissions: Permissions, command: str) -> bool:
    """Read and Edit deny rules also hold for the files that a command is known to read or change."""
    return any(
        permissions.denies_path(tool, permissions.workspace.absolute(path))
        for part in shell_syntax.split(command)
        for tool, paths in (("Read", _read_paths(part)), ("Edit", part.writes + _changed_paths(part)))
        for path in paths
    )


def denial(command: str, by_path: bool = False) -> Decision:
    parts = shell_syntax.split(command)
    is_plain = len(parts) <= 1 and not any(part.is_wrapped for part in parts)
    message = f"Permission to use Bash with command {command} has been denied."
    return Decision("deny", "rule" if is_plain and not by_path else "subcommandResults", message)


def decide(permissions: Permissions, command: str) -> Decision:
    """Every part of a compound command must be allowed."""
    allowed = rules.patterns(permissions.allow_rules, "Bash")
    if "*" in allowed or command.strip() in allowed:
        return Decision("allow", "rule")
    parts = shell_syntax.split(command)
    if reason := _unknowable(command, parts):
        return Decision("ask", "other", reason, reason)
    asking = [(part, decision) for part in parts if (decision := _question(permissions, part, allowed))]
    if not asking:
        return Decision("allow", "subcommandResults")
    decision = asking[0][1]
    if len(parts) > 1 and (len(asking) > 1 or decision.kind):
        needs = "parts require" if len(asking) > 1 else "part requires"
        listed = ", ".join(part.text for part, _ in asking)
        message = f"This Bash command contains multiple operations. The following {needs} approval: {listed}"
        decision = Decision("ask", "subcommandResults", message)
    own_rules = [decisions.allow_rules([_suggested_rule(part) for part, _ in asking])]
    if decision.suggestions:
        decision.own_rules = own_rules
    else:
        decision.suggestions = own_rules
    return decision


def _unknowable(command: str, parts: list[Part]) -> str:
    """Says what in the command has a value only when it runs."""
    if re.search(r"\$\(cat <<-? *\w", command) and any(part.is_opaque for part in parts):
        return "A here-document with an unquoted end marker can run commands of its own"
    if opaque := [part for part in parts if part.is_opaque]:
        what = "Quoted text" if re.search(r'(?:^| )"\$\([^"]*\)"', opaque[0].text) else "A nested command"
    elif {name for part in parts for name in part.variables} - _KNOWN_VARIABLES - set(re.findall(r"(\w+)=", command)):
        what = "A variable"
    else:
        return ""
    return f"{what} in this command can't be checked before it runs"


def _suggested_rule(part: Part) -> JsonObject:
    """A prefix, when the second word looks like a subcommand."""
    has_subcommand = re.fullmatch(r"[a-z][a-z0-9-]*", "".join(part.words[1:2]))
    return {"toolName": "Bash", "ruleContent": f"{' '.join(part.words[:2])} *" if has_subcommand else part.text}


def _is_reader(part: Part) -> bool:
    program, *arguments = part.words or ["true"]
    if part.is_opaque or part.sets_variables or any(a.startswith(_ACTING_OPTIONS.get(program, ())) for a in arguments):
        return False
    return program in _HARMLESS or program in _FILE_READERS or bool(re.fullmatch(_READING_FORMS, " ".join(part.words)))


def _operands(part: Part) -> list[str]:
    return [word for word in part.words[1:] if not word.startswith("-")]


def _read_paths(part: Part) -> list[str]:
    program = "".join(part.words[:1])
    return _operands(part)[program in ("grep", "jq", "rg") :] if program in _FILE_READERS else []


def _changed_paths(part: Part) -> list[str]:
    if re.fullmatch(_SUBSTITUTION, " ".join(part.words[:3])):
        return _operands(part)[1:]
    return _operands(part) if "".join(part.words[:1]) in _FILE_CHANGERS else []


def _question(permissions: Permissions, part: Part, allowed: list[str]) -> Decision | None:
    for target in part.writes:
        if question := _about_changing(permissions, "Output redirection to", target):
            del question.suggestions[1:]
            return question
    if not part.sets_variables and any(rules.covers_command(p, text) for p in allowed for text in part.spellings):
        return None
    program = "".join(part.words[:1])
    if (paths := _changed_paths(part)) or program in _FILE_CHANGERS:
        return next(filter(None, (_about_changing(permissions, f"{program} in", path) for path in paths)), None)
    if not _is_reader(part):
        return Decision("ask", "other", _NEEDS_APPROVAL, _NEEDS_APPROVAL)
    for path in _read_paths(part):
        if not permissions.workspace.contains(whole := permissions.workspace.absolute(path)):
            limit = f"may only {_FILE_READERS[program]} the allowed working directories for this session"
            message = f"{program} in '{whole}' was blocked. For security, Claude Code {limit}: {_folders(permissions)}."
            return _about_path(whole, message, [decisions.allow_reading_beside(whole)])
    return None


def _about_changing(permissions: Permissions, action: str, given: str) -> Decision | None:
    path = permissions.workspace.absolute(given)
    is_inside = "$" not in given and permissions.workspace.contains(path)
    is_granted = (is_inside and permissions.accepts_edits) or permissions.allows("Edit", {"file_path": path})
    is_denied = permissions.denies("Edit", {"file_path": path})
    if is_granted and not is_denied and not decisions.is_protected(permissions.workspace, path):
        return None
    where = f"the working directories for this session ({_folders(permissions)})"
    why = (
        f"inside {where}, and Claude Code asks before a shell command creates, changes or removes files there."
        if is_inside
        else f"outside {where}. Allowing runs the command as written."
    )
    message = f"{action} '{path}' needs approval. The path is {why}"
    return _about_path(path, message, [decisions.add_folder_of(path), *decisions.accept_edits(permissions.mode)])


def _about_path(path: str, message: str, suggestions: list[JsonObject]) -> Decision:
    decision = Decision("ask", "", message, suggestions=suggestions)
    decision.blocked_path = path
    return decision


def _folders(permissions: Permissions) -> str:
    return ", ".join(f"'{folder}'" for folder in permissions.workspace.folders)
