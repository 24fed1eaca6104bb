"""The slash commands that a session answers itself. Any other goes to the model as it is."""

import sys

from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.settings import memory

_COMMANDS = {
    "memory": "Show or list the GEMINI.md files in use",
    "extensions": "List the extensions",
    "init": "Not modelled",
    "restore": "Not modelled",
    "about": "Show the version and the model",
    "help": "List these commands",
}
AVAILABLE = [{"name": name, "description": description} for name, description in _COMMANDS.items()]


def answer(project: Project, model: str, prompt: str) -> str:
    """Empty when the prompt is no command."""
    words = prompt[1:].split() if prompt.startswith(("/", "$")) else []
    match words:
        case ["memory"] | ["memory", "show", *_]:
            paths = memory.starting_files(project.config, project.extensions)
            contents = memory.contents(project.config, paths)
            shown = f"Current memory content from {len(paths)} file(s):\n\n---\n{contents}---"
            return shown if paths else "Memory is currently empty."
        case ["memory", "list", *_]:
            paths = memory.starting_files(project.config, project.extensions)
            listed = "\n".join([f"There are {len(paths)} GEMINI.md file(s) in use:\n", *paths])
            return listed if paths else "No GEMINI.md files in use."
        case ["extensions"] | ["extensions", "list", *_]:
            return "\n".join(extension.name for extension in project.extensions) or "No extensions installed."
        case ["about", *_]:
            facts = {"Version": project.config.runtime.version, "OS": sys.platform, "Model": model}
            return "\n".join(["Gemini CLI Info:", *(f"- {name}: {fact}" for name, fact in facts.items())])
        case ["help", *_]:
            return "\n".join(["Gemini CLI Help:\n", *(f"- **/{name}** - {text}" for name, text in _COMMANDS.items())])
        case [name, *_] if name in _COMMANDS:
            project.config.runtime.not_modelled(what := f"the command /{' '.join(words[:2])}")
            return f"sim: {what} is not modelled."
    return ""
