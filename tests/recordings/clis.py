"""The three CLIs, and the variables and files that point each at the scripted model and keep it quiet."""

from dataclasses import dataclass
from types import ModuleType

from simulators.harness import setup
from simulators.harness.codex import setup as codex
from simulators.harness.gemini import setup as gemini

from . import wires


@dataclass(frozen=True)
class Cli:
    name: str
    wire: ModuleType
    env: dict
    files: dict


def _cli(name, wire, files, **more):
    own = setup.of(name)
    return Cli(name, wire, own.variables("${URL}", "dummy-key") | own.scratch_variables("${ROOT}") | more, files)


_CODEX_CONFIG = 'model = "gpt-5.5"\n' + codex.config("${URL}", provider="local")

CLAUDE = _cli("claude", wires.claude, {})
CODEX = _cli("codex", wires.codex, {"home/.codex/config.toml": _CODEX_CONFIG})
GEMINI = _cli("gemini", wires.gemini, {"home/.gemini/settings.json": gemini.SETTINGS}, **gemini.ONE_PROCESS)

CLIS = {cli.name: cli for cli in (CLAUDE, CODEX, GEMINI)}
