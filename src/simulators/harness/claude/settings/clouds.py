"""Bedrock, Vertex and Foundry: how each is called, and what it calls the models."""

from collections.abc import Callable, Mapping

from simulators.conversation import JsonObject, Request
from simulators.wires import anthropic, azure, bedrock, vertex
from simulators.wires.base import Wire

_HAIKU = {"bedrock": "claude-haiku-4-5-20251001-v1:0", "vertex": "claude-haiku-4-5@20251001"}
_GEOGRAPHIES = {"us": "us", "eu": "eu", "ap": "apac"}


def wire(cloud: str, env: Mapping[str, str]) -> Wire:
    if cloud == "bedrock":
        return bedrock.INVOKE._replace(write_request=_writer(_bedrock_path, "bedrock-2023-05-31", "model", "stream"))
    if cloud == "vertex":
        project, region = env.get("ANTHROPIC_VERTEX_PROJECT_ID", ""), env.get("CLOUD_ML_REGION") or "us-east5"
        models = f"/projects/{project or 'none'}/locations/{region}/publishers/anthropic/models"

        def path(request: Request) -> str:
            return f"{models}/{request.model}:{'streamRawPredict' if request.stream else 'rawPredict'}"

        return vertex.CLAUDE._replace(write_request=_writer(path, "vertex-2023-10-16", "model"))
    return azure.MESSAGES


def credential(cloud: str, env: Mapping[str, str]) -> dict[str, str]:
    """A request to Bedrock names its key, but is not signed. No credential is looked for outside the variables."""
    own_token = {"bedrock": "AWS_BEARER_TOKEN_BEDROCK", "foundry": "ANTHROPIC_FOUNDRY_AUTH_TOKEN"}.get(cloud, "")
    if token := env.get(own_token) or env.get("ANTHROPIC_AUTH_TOKEN"):
        return {"authorization": f"Bearer {token}"}
    if cloud == "foundry" and (key := env.get("ANTHROPIC_FOUNDRY_API_KEY")):
        return {"x-api-key": key}
    if cloud == "bedrock" and (key := env.get("AWS_ACCESS_KEY_ID")):
        return {"authorization": f"AWS4-HMAC-SHA256 Credential={key}/{_region(env)}/bedrock/aws4_request"}
    return {}


def model_name(cloud: str, alias: str, usual: str, env: Mapping[str, str]) -> str:
    name = _HAIKU.get(cloud, "claude-haiku-4-5") if alias == "haiku" else usual
    return f"{_GEOGRAPHIES.get(_region(env)[:2], 'global')}.anthropic.{name}" if cloud == "bedrock" else name


def _region(env: Mapping[str, str]) -> str:
    return env.get("AWS_REGION") or env.get("AWS_DEFAULT_REGION") or "us-east-1"


def _bedrock_path(request: Request) -> str:
    method = "invoke-with-response-stream" if request.stream else "invoke"
    return f"/model/{request.model.replace('/', '%2F')}/{method}"


def _writer(path: Callable[[Request], str], version: str, *moved: str) -> Callable[[Request], tuple[str, JsonObject]]:
    """Anthropic's own body, less the fields that have `moved` into the path."""

    def write(request: Request) -> tuple[str, JsonObject]:
        assert anthropic.WIRE.write_request
        _, body = anthropic.WIRE.write_request(request)
        return path(request), {key: body[key] for key in body if key not in moved} | {"anthropic_version": version}

    return write
