"""The command line: its subcommands and flags, and what is refused."""

from collections.abc import Mapping, Sequence

from simulators.harness.formats import argv
from simulators.harness.formats.argv import Arguments, Flag, UsageError
from simulators.harness.system.errors import Exit

SANDBOX_MODES = ("read-only", "workspace-write", "danger-full-access")
BYPASS = "--dangerously-bypass-approvals-and-sandbox"

_HELP = Flag("-h --help", "Print this help")
_VERSION = Flag("-V --version", "Print the version")
_JSON = Flag("--json", "Print JSON")
_STRICT = Flag("--strict-config", "Refuse unknown settings")
_TRUST = Flag("--trust", "Trust this project from now on")
_IMAGE = Flag("-i --image FILE", "Attach a picture to the prompt")
_MARKETPLACE = Flag("-m --marketplace MARKETPLACE", "The marketplace's name")
_EVERYWHERE = (
    Flag("-c --config key=value", "Override a setting: a dotted path and a TOML value"),
    Flag("--enable FEATURE", "Switch a feature on"),
    Flag("--disable FEATURE", "Switch a feature off"),
    _HELP,
)
_ANY_THREAD = (
    Flag("-m --model MODEL", "The model to ask"),
    Flag(f"{BYPASS} --yolo", "Never ask for approval, and use no sandbox"),
    Flag("--dangerously-bypass-hook-trust", "Run hooks that have not been trusted"),
    _STRICT,
    Flag("--worktree", "Work in a new git worktree", "unsupported"),
    Flag("--cloud", "Run in the vendor's cloud", "unsupported"),
    Flag("--env ENV_ID", "The cloud environment", "unsupported"),
    Flag("--remote ADDR", "Use an app server that is already running", "unsupported"),
    Flag("--remote-auth-token-env ENV_VAR", "The variable with that server's token", "unsupported"),
)
_NEW_THREAD = (
    Flag("-i --image FILE...", "Attach pictures to the prompt"),
    Flag("-p --profile CONFIG_PROFILE_V2", "Lay NAME.config.toml over config.toml"),
    Flag("-s --sandbox SANDBOX_MODE", "What may be written without approval", choices=SANDBOX_MODES),
    Flag("-C --cd DIR", "The working directory"),
    Flag("--add-dir DIR", "A further writable directory"),
    Flag("--approve-for-me", "Let a model review approvals", "unsupported"),
    Flag("--oss", "Use a local open-source provider", "unsupported"),
    Flag("--local-provider OSS_PROVIDER", "Which local provider", "unsupported"),
)
_ANY_EXEC = (
    *_ANY_THREAD,
    Flag("--json --experimental-json", "Print events as JSON lines"),
    Flag("-o --output-last-message FILE", "Write the last message to a file"),
    Flag("--output-schema FILE", "A JSON Schema for the answer"),
    Flag("--skip-git-repo-check", "Run outside a git repository"),
    _TRUST,
    Flag("--ephemeral", "Keep no session file"),
    Flag("--ignore-user-config", "Do not read config.toml"),
    Flag("--ignore-rules", "Do not read .rules files"),
    Flag("--thread-source SOURCE", "A label for a new thread"),
    Flag(
        "--cyber-access-program PROGRAM",
        "An access program of the vendor's",
        "ignored",
        ("standard", "daybreak_blue", "daybreak_red"),
    ),
)
_WHICH_THREAD = (Flag("--last", "Take the newest"), Flag("--all", "Look in every directory's threads"))
_REVIEW = (
    Flag("--uncommitted", "Review the work tree"),
    Flag("--base BRANCH", "Review against a branch"),
    Flag("--commit SHA", "Review a commit"),
    Flag("--title TITLE", "That commit's title"),
)
# Of `app-server`, for the vendor's own hosts.
_HOSTING = (
    "--startup-sign-out,--startup-oauth,--print-startup-config,--startup-client-info JSON,--cloud-skills-snapshot PATH,"
    "--code-mode-host URL,--remote-control,--managed-daemon,--plugin-mcp-launch-cwd DIR,--mcp-launch-cwd DIR,"
    "--ws-shared-secret-file PATH,--ws-issuer ISSUER,--ws-audience AUDIENCE,--ws-max-clock-skew-seconds SECONDS"
)
_REPEATABLE = ("--config", "--enable", "--disable", "--image", "--add-dir", "--env", "--sparse", "--rules")
_CONFLICTS = (
    ("--approve-for-me", BYPASS),
    ("--approve-for-me", "--sandbox"),
    ("--stdio", "--listen"),
    *(("--uncommitted", "--base"), ("--uncommitted", "--commit"), ("--base", "--commit")),
)
_ALIASES = {"e": "exec"}


class Command:
    def __init__(
        self,
        about: str,
        operands: str = "",
        flags: Sequence[Flag] = (),
        commands: Mapping[str, "Command"] | None = None,
        modelled: bool = True,
    ) -> None:
        """`operands` is as in a usage line: `<NEEDED> [OPTIONAL] [MANY]...`, or `<COMMAND>`."""
        self.about = about
        self.operands = operands.split()
        self.flags = (*flags, *_EVERYWHERE)
        self.commands = commands or {}
        self.modelled = modelled


def _absent(*names: str) -> dict[str, Command]:
    return dict.fromkeys(names, Command("Not in this test double", modelled=False))


_EXEC = Command(
    "Run one turn and exit",
    "[PROMPT]",
    (
        *_ANY_EXEC,
        *_NEW_THREAD,
        Flag("--color COLOR", "When to use colour", "ignored", ("always", "never", "auto")),
        _VERSION,
    ),
    {
        "resume": Command(
            "Add a turn to a saved thread",
            "[SESSION_ID] [PROMPT]",
            (*_ANY_EXEC, _IMAGE, *_WHICH_THREAD),
        ),
        "fork": Command("Begin a thread as a copy of a saved one", "<SESSION_ID> [PROMPT]", (*_ANY_EXEC, _IMAGE)),
        "review": Command("Review code and exit", "[PROMPT]", (*_ANY_EXEC, *_REVIEW)),
    },
)
_APP_SERVER = Command(
    "Serve threads over JSON-RPC",
    flags=(
        Flag("--listen URL", "stdio:// or ws://IP:PORT"),
        Flag("--stdio", "The same as --listen stdio://"),
        Flag("--analytics-default-enabled", "Send analytics", "ignored"),
        _STRICT,
        Flag("--ws-auth MODE", "Demand a token", "unsupported", ("capability-token", "signed-bearer-token")),
        Flag("--ws-token-file PATH", "The file with that token", "unsupported"),
        Flag("--ws-token-sha256 HEX", "That token's digest", "unsupported"),
        *(Flag(spelling, "", "unsupported", hidden=True) for spelling in _HOSTING.split(",")),
    ),
    commands=_absent("daemon", "proxy", "generate-ts", "generate-json-schema", "generate-internal-json-schema"),
)
_LOGIN = Command(
    "Save an API key",
    flags=(
        Flag("--with-api-key", "Read the key from stdin"),
        Flag("--api-key [KEY]", "Refused, as by the real CLI", hidden=True),
        Flag("--with-access-token", "Read an access token from stdin", "unsupported"),
        Flag("--device-auth", "Log in with a device code", "unsupported"),
        Flag("--experimental_issuer URL", "", "unsupported", hidden=True),
        Flag("--experimental_client-id CLIENT_ID", "", "unsupported", hidden=True),
    ),
    commands={"status": Command("Say whether a key is saved")},
)
_MARKETPLACES = {
    "add": Command(
        "Add a marketplace from a local folder",
        "<SOURCE>",
        (_JSON, Flag("--ref REF", "A git ref", "unsupported"), Flag("--sparse PATH", "A git path", "unsupported")),
    ),
    "list": Command("List the marketplaces", flags=[_JSON]),
    "remove": Command("Forget a marketplace", "<MARKETPLACE_NAME>", [_JSON]),
    **_absent("upgrade"),
}
_PLUGINS = {
    "add": Command("Install a plugin", "<PLUGIN[@MARKETPLACE]>", (_MARKETPLACE, _JSON)),
    "list": Command("List plugins", flags=(_MARKETPLACE, _JSON, Flag("--available", "Also those not installed"))),
    "marketplace": Command("Manage marketplaces", "<COMMAND>", commands=_MARKETPLACES),
    "remove": Command("Uninstall a plugin", "<PLUGIN[@MARKETPLACE]>", (_MARKETPLACE, _JSON)),
}
_MCP = {
    "list": Command("List the servers", flags=[_JSON]),
    "get": Command("Show a server", "<NAME>", [_JSON]),
    "add": Command(
        "Add a server",
        "<NAME> [COMMAND]...",
        (
            Flag("--env KEY=VALUE", "A variable for a server on stdio"),
            Flag("--url URL", "The address of a server on HTTP"),
            Flag("--bearer-token-env-var ENV_VAR", "The variable with its token"),
            Flag("--oauth-client-id CLIENT_ID", "For OAuth", "unsupported"),
            Flag("--oauth-client-secret CLIENT_SECRET", "For OAuth", "unsupported"),
            Flag("--oauth-client-registration AUTO|CIMD|DCR", "For OAuth", "unsupported", ("auto", "cimd", "dcr")),
            Flag("--oauth-resource RESOURCE", "For OAuth", "unsupported"),
        ),
    ),
    "remove": Command("Remove a server", "<NAME>"),
    **_absent("login", "logout"),
}
_FEATURES = {
    "list": Command("List the features"),
    "enable": Command("Switch a feature on in config.toml", "<FEATURE>"),
    "disable": Command("Switch a feature off in config.toml", "<FEATURE>"),
}
_CHECK = Command(
    "Say what rules decide for a command",
    "<COMMAND>...",
    (
        Flag("-r --rules PATH", "A .rules file"),
        Flag("--pretty", "Indent the JSON"),
        Flag("--resolve-host-executables", "Match a program's path by its name", "unsupported"),
    ),
)
_IN_A_TERMINAL = (
    *_ANY_THREAD,
    *_NEW_THREAD,
    Flag("-a --ask-for-approval APPROVAL_POLICY", "When to ask, in a terminal", choices=("on-request", "never")),
    Flag("--search", "Let the model search the web", "unsupported"),
    Flag("--no-alt-screen", "Draw the real screen inline, with scrollback"),
    Flag("--no-daemon", "Use no background server", "ignored"),
    _VERSION,
)
_PICKING = (*_IN_A_TERMINAL, *_WHICH_THREAD)
_OF_EXEC_TOO = Flag("--include-non-interactive", "Also offer the threads of `exec`")
ROOT = Command(
    "Codex CLI",
    "[PROMPT]",
    _IN_A_TERMINAL,
    {
        "exec": _EXEC,
        "resume": Command("Go on with a saved thread", "[SESSION_ID] [PROMPT]", (*_PICKING, _OF_EXEC_TOO)),
        "fork": Command("Go on with a copy of a saved thread", "[SESSION_ID] [PROMPT]", _PICKING),
        "app-server": _APP_SERVER,
        "login": _LOGIN,
        "logout": Command("Remove the saved key"),
        "mcp": Command("Manage MCP servers", "<COMMAND>", commands=_MCP),
        "plugin": Command("Manage plugins", "<COMMAND>", commands=_PLUGINS),
        "features": Command("Manage features", "<COMMAND>", commands=_FEATURES),
        "review": Command("Review code and exit", "[PROMPT]", (*_REVIEW, _STRICT, _TRUST)),
        "execpolicy": Command("Try rules out", "<COMMAND>", commands={"check": _CHECK}),
        **_absent("agents", "remote-control", "completion", "update", "doctor", "sandbox"),
        **_absent("debug", "queue", "archive", "delete", "unarchive", "exec-server"),
        **_absent("migrate-rollouts", "migrate-nfs-db", "tcp-tunnel", "git-credential", "responses-api-proxy"),
    },
)

FLAGS = _EXEC.flags


class Invocation(Arguments):
    """The flags of every level together, and the operands of the last."""

    def __init__(self) -> None:
        super().__init__()
        self.path: list[str] = []
        self.target = ROOT

    @property
    def name(self) -> str:
        """Such as `exec resume`; empty without a subcommand."""
        return " ".join(self.path)

    @property
    def usage(self) -> str:
        return " ".join(["codex", *self.path, "[OPTIONS]", *self.target.operands])

    @property
    def thread_and_prompt(self) -> tuple[str | None, str | None]:
        """The operands, of which only `resume` and `fork` have the first."""
        first, second, *_ = [*self.positionals, None, None]
        if not self.name.endswith(("resume", "fork")) or ("--last" in self and second is None):
            return None, first
        return first, second

    @property
    def images(self) -> list[str]:
        return [path for value in self.all("--image") for path in value.split(",")]

    def help(self) -> str:
        commands = [(name, command.about) for name, command in self.target.commands.items()]
        return argv.help_text(self.usage, self.target.flags, commands)

    def refusal(self, message: str) -> Exit:
        return Exit(2, f"error: {message}\n\nUsage: {self.usage}\n\nFor more information, try '--help'.")


def parse(words: Sequence[str], strict: bool) -> Invocation:
    """Raises `Exit`. What follows a subcommand that is not modelled is left unread."""
    invocation = Invocation()
    while invocation.target.modelled:
        level = _parse_level(invocation, words, strict)
        invocation.given += level.given
        invocation.positionals, words = level.positionals, level.rest
        if not level.command or "--help" in level or "--version" in level:
            break
        if level.command == "help":
            words = [*words, "--help"]
        else:
            invocation.path.append(_ALIASES.get(level.command, level.command))
            invocation.target = invocation.target.commands[invocation.path[-1]]
    if "--help" not in invocation and "--version" not in invocation:
        _check_operands(invocation, strict)
    return invocation


def _parse_level(invocation: Invocation, words: Sequence[str], strict: bool) -> Arguments:
    commands = invocation.target.commands
    names = [*commands, *(alias for alias, name in _ALIASES.items() if name in commands), "help"] if commands else []
    try:
        level = argv.parse(words, invocation.target.flags, names, strict)
    except UsageError as error:
        raise invocation.refusal(_wording(error)) from None
    if strict and (clash := _clash([flag for flag, _ in level.given])):
        raise invocation.refusal(clash)
    return level


def _clash(given: list[Flag]) -> str:
    for index, flag in enumerate(given):
        for earlier in given[:index]:
            if earlier is flag and flag.name not in _REPEATABLE:
                return f"the argument '{_shown(flag)}' cannot be used multiple times"
            if (earlier.name, flag.name) in _CONFLICTS or (flag.name, earlier.name) in _CONFLICTS:
                return f"the argument '{_shown(earlier)}' cannot be used with '{_shown(flag)}'"
    return ""


def _check_operands(invocation: Invocation, strict: bool) -> None:
    wanted, given = invocation.target.operands, invocation.positionals
    if wanted == ["<COMMAND>"]:
        raise invocation.refusal(f"unrecognized subcommand '{given[0]}'") if given else Exit(2, invocation.help())
    if missing := [operand for operand in wanted[len(given) :] if operand.startswith("<")]:
        raise invocation.refusal("\n  ".join(["the following required arguments were not provided:", *missing]))
    if strict and len(given) > len(wanted) and not "".join(wanted).endswith("..."):
        raise invocation.refusal(f"unexpected argument '{given[len(wanted)]}' found")


def _wording(error: UsageError) -> str:
    if error.flag is None:
        name = error.word.partition("=")[0] if error.word.startswith("--") else error.word[:2]
        return f"unexpected argument '{name}' found"
    flag = _shown(error.flag)
    if error.problem == "missing":
        return f"a value is required for '{flag}' but none was supplied"
    if error.problem == "unwanted":
        return f"unexpected value '{error.word}' for '{flag}' found; no more were expected"
    return f"invalid value '{error.word}' for '{flag}'\n  [possible values: {', '.join(error.flag.choices)}]"


def _shown(flag: Flag) -> str:
    value, dots, _ = flag.value.partition("...")
    return f"{flag.name} <{value}>{dots}" if value else flag.name
