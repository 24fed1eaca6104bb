"""The slash commands that a session answers itself. Any other goes to the model as it is."""

import sys

from simulators.harness.gemini.conversation import prompts
from simulators.harness.gemini.conversation.project import App

_COMMANDS = {
    "memory": "Show or list the GEMINI.md files in use",
    "extensions": "List the extensions",
    "init": "Not modelled",
    "restore": "Not modelled",
    "about": "Show the version and the model",
    "help": "List these commands",
}
AVAILABLE = [{"name": name, "description": description} for name, description in _COMMANDS.items()]


def answer(app: App, prompt: str) -> str:
    """Empty when the prompt is no command."""
    words = prompt[1:].split() if prompt.startswith(("/", "$")) else []
    match words:
        case ["memory"] | ["memory", "show", *_]:
            paths = prompts.memory_files(app.config, app.extensions)
            shown = (
                f"Current memory content from {len(paths)} file(s):\n\n---\n{prompts.remembered(app.config, paths)}---"
            )
            return shown if paths else "Memory is currently empty."
        case ["memory", "list", *_]:
            paths = prompts.memory_files(app.config, app.extensions)
            listed = "\n".join([f"There are {len(paths)} GEMINI.md file(s) in use:\n", *paths])
            return listed if paths else "No GEMINI.md files in use."
        case ["extensions"] | ["extensions", "list", *_]:
            return "\n".join(extension.name for extension in app.extensions) or "No extensions installed."
        case ["about", *_]:
            facts = {"Version": app.runtime.version, "OS": sys.platform, "Model": app.requested_model}
            return "\n".join(["Gemini CLI Info:", *(f"- {name}: {fact}" for name, fact in facts.items())])
        case ["help", *_]:
            return "\n".join(["Gemini CLI Help:\n", *(f"- **/{name}** - {text}" for name, text in _COMMANDS.items())])
        case [name, *_] if name in _COMMANDS:
            app.runtime.not_modelled(what := f"the command /{' '.join(words[:2])}")
            return f"sim: {what} is not modelled."
    return ""
