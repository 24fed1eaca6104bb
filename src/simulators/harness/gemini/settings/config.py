"""Settings: where they are found, how they merge, and which folders are trusted to have them."""

import json
import os
import re
from collections.abc import Callable, Mapping

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments
from simulators.harness.gemini.settings import flags
from simulators.harness.gemini.settings.values import Settings
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

BAD_INPUT = 42
BAD_CONFIG = 52

# The first variable that is set picks the type, when the settings name none.
_AUTH_TYPES = {
    "GOOGLE_GENAI_USE_GCA": "oauth-personal",
    "GOOGLE_GENAI_USE_VERTEXAI": "vertex-ai",
    "GOOGLE_GEMINI_BASE_URL": "gateway",
    "GEMINI_API_KEY": "gemini-api-key",
}
_LISTS_THAT_ADD_UP = {"hooks", "disabled", "exclude", "includeDirectories", "policyPaths", "adminPolicyPaths"}
_STRING_OR_COMMENT = r'(?s)("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/'
_VARIABLE = r"\$(?:(\w+)|\{([^}]+?)(?::-([^}]*))?\})"


class Login:
    """What an ACP client has sent to take the place of the environment's credentials."""

    def __init__(self, api_key: str = "", base_url: str = "", headers: Mapping[str, str] | None = None) -> None:
        self.api_key = api_key
        self.base_url = base_url
        self.headers = headers or {}


class Config:
    def __init__(self, runtime: Runtime, arguments: Arguments, login: Login | None = None) -> None:
        self.runtime = runtime
        self.arguments = arguments
        self.cwd = runtime.cwd
        self.speaks_acp = "--acp" in arguments or "--experimental-acp" in arguments
        self.is_attended = self.speaks_acp or _opens_terminal(arguments)
        """Somebody can be asked to approve a call."""
        self.has_dialogs = self.is_attended and not self.speaks_acp and runtime.has_real_screen
        """They can also be asked about trust, and be asked the model's questions."""
        self.login = login or Login()
        self.env = dict(runtime.env)
        self.home = runtime.home.path(self.env.get("GEMINI_CLI_HOME", ""))
        self.folder = os.path.join(self.home, ".gemini")
        self.user_file = os.path.join(self.folder, "settings.json")
        self.trust_file = self.env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or f"{self.folder}/trustedFolders.json"

        defaults = self._read(self.env.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", ""))
        system = self._read(self.env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH", ""))
        user = self._read(self.user_file)
        outside_project = _merged(defaults, user, system)
        self._chosen_auth = lenient.text(outside_project, "security", "auth", "selectedType")
        verdict = self._is_trusted(outside_project)
        self.trusted = bool(verdict)
        self.is_trust_open = verdict is None and "--skip-trust" not in arguments
        """Nobody has said yes or no to this folder."""
        self._read_dotenv()
        project = self._read(self.project_path("settings.json"))
        self.project_hooks = lenient.mapping(project, "hooks")
        self.settings = Settings(expanded(_merged(defaults, user, project, system), self.env))
        self._chosen_auth = self.settings.auth_type
        if "--skip-trust" in arguments:
            # The real CLI, too, reads this flag only after it has passed over the project's settings.
            self.trusted, self.env["GEMINI_CLI_TRUST_WORKSPACE"] = True, "true"

    @property
    def auth_type(self) -> str:
        """Empty when neither the settings nor a variable names one."""
        given = (
            name for name in _AUTH_TYPES if (self.env.get(name) == "true" if "_USE_" in name else self.env.get(name))
        )
        return self._chosen_auth or _AUTH_TYPES.get(next(given, ""), "")

    @property
    def uses_vertex(self) -> bool:
        return self.auth_type == "vertex-ai"

    @property
    def base_url(self) -> str:
        of_vertex = self.uses_vertex and self.env.get("GOOGLE_VERTEX_BASE_URL")
        return self.login.base_url or of_vertex or self.env.get("GOOGLE_GEMINI_BASE_URL", "")

    @property
    def api_key(self) -> str:
        return self.login.api_key or self.env.get("GOOGLE_API_KEY" if self.uses_vertex else "GEMINI_API_KEY", "")

    def project_path(self, name: str, within: str = ".gemini") -> str:
        """A place in the project's `.gemini`; empty when that may not be used, or is the user's."""
        folder = os.path.join(self.cwd, within)
        if not self.trusted or self.runtime.home.is_off_limits(folder) or self.cwd == os.path.realpath(self.home):
            return ""
        return os.path.join(folder, name)

    def resolve(self, path: str) -> str:
        """A path from a flag or a setting."""
        return os.path.abspath(self.home + path[1:] if f"{path}/".startswith("~/") else path)

    def workspace_folders(self) -> list[str]:
        more = [*self.settings.include_directories, *flags.listed(self.arguments, "--include-directories")]
        return [self.cwd, *map(self.resolve, more)]

    def _read(self, path: str) -> JsonObject:
        return read_settings(path) if path and not self.runtime.home.is_off_limits(path) else {}

    def _is_trusted(self, settings: JsonObject) -> bool | None:
        said = self.env.get("GEMINI_CLI_TRUST_WORKSPACE")
        if said == "true" or not self.runtime.needs_trust(self.base_url):
            return True
        if said == "false":
            return False
        if not lenient.typed(settings, "security", "folderTrust", "enabled", default=True):
            return True
        levels = [
            level
            for folder, level in sorted(self._read(self.trust_file).items(), key=lambda rule: len(rule[0]))
            if files.is_inside(self.cwd, os.path.dirname(folder) if level == "TRUST_PARENT" else folder)
        ]
        return levels[-1] in ("TRUST_FOLDER", "TRUST_PARENT") if levels else None

    def _read_dotenv(self) -> None:
        """The nearest `.env` fills in the variables that are not set."""
        for folder in (*(files.ancestors(self.cwd) if self.trusted else ()), self.home):
            own = os.path.join(folder, ".gemini")
            if self.runtime.home.is_off_limits(own):
                continue
            for path in (os.path.join(own, ".env"), os.path.join(folder, ".env")):
                if os.path.isfile(path) and os.access(path, os.R_OK):
                    self.env = read_dotenv(path) | self.env
                    return


def _opens_terminal(arguments: Arguments) -> bool:
    is_asked_to_exit = arguments.last("--prompt") or arguments.command
    return "--prompt-interactive" in arguments or (not is_asked_to_exit and os.isatty(0) and os.isatty(1))


def read_settings(path: str) -> JsonObject:
    """A JSON object that may hold comments; empty when there is no file."""
    try:
        content = files.read_bytes(path)
        text = None if content is None else content.decode(errors="replace")
        if text and ("//" in text or "/*" in text):
            text = re.sub(_STRING_OR_COMMENT, lambda found: found[1] or " ", text)
        settings = {} if text is None else json.loads(text)
        if not isinstance(settings, dict):
            raise ValueError("Settings file is not a valid JSON object.")
    except (ValueError, OSError, RecursionError) as error:
        raise Exit(
            BAD_CONFIG, f"Error in {path}: {error}\nPlease fix the configuration file(s) and try again."
        ) from None
    return settings


def rewrite_settings(path: str, change: Callable[[JsonObject], JsonObject]) -> None:
    files.update_text(path, lambda _: json.dumps(change(read_settings(path)), indent=2, ensure_ascii=False))


def expanded(value: Json, variables: Mapping[str, str]) -> Json:
    """With `$NAME`, `${NAME}` and `${NAME:-default}` replaced in every string. Unknown names stay."""

    def replacement(found: re.Match[str]) -> str:
        return variables.get(found[1] or found[2], found[0] if found[3] is None else found[3])

    return lenient.map_strings(value, lambda text: re.sub(_VARIABLE, replacement, text) if "$" in text else text)


def _merged(*layers: JsonObject, within: str = "") -> JsonObject:
    result: JsonObject = {}
    for layer in layers:
        for key, value in layer.items():
            under = result.get(key)
            if isinstance(under, dict) and isinstance(value, dict) and within != "mcpServers":
                value = _merged(under, value, within=key)
            elif isinstance(under, list) and isinstance(value, list) and {key, within} & _LISTS_THAT_ADD_UP:
                value = under + value
            result[key] = value
    return result


def read_dotenv(path: str) -> dict[str, str]:
    text = (files.read_optional(path) or "") if os.path.isfile(path) else ""
    lines = re.findall(r"""(?m)^\s*(?:export\s+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))""", text)
    return {name: double.replace("\\n", "\n") or single or bare.strip() for name, double, single, bare in lines}
