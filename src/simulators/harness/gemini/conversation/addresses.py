"""Where requests go, when that is not the usual version of Gemini's own API."""

from simulators.conversation import JsonObject, Request
from simulators.harness.gemini.settings.config import Config
from simulators.wires import google, vertex
from simulators.wires.base import Wire
from simulators.wires.google.request import write


def wire_for(config: Config) -> Wire:
    version = config.env.get("GOOGLE_GENAI_API_VERSION") or ("v1beta1" if config.uses_vertex else "v1beta")
    prefix = f"/{version}{_vertex_owner(config) if config.uses_vertex else ''}"

    def write_there(request: Request) -> tuple[str, JsonObject]:
        path, body = write(request)
        return prefix + path.removeprefix("/v1beta"), body

    return (vertex.GEMINI if config.uses_vertex else google.WIRE)._replace(write_request=write_there)


def _vertex_owner(config: Config) -> str:
    """With a key, which Google calls express mode, the path names no project."""
    project, location = config.env.get("GOOGLE_CLOUD_PROJECT"), config.env.get("GOOGLE_CLOUD_LOCATION")
    names_project = project and location and not config.api_key
    return f"{f'/projects/{project}/locations/{location}' if names_project else ''}/publishers/google"
