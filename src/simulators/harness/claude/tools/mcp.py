"""The tools of MCP servers."""

import os
import re

from simulators.conversation import Json, JsonObject, compact_json
from simulators.harness.claude.tools.calls import ToolCall
from simulators.harness.formats import images, lenient


class McpCall(ToolCall):
    def run(self) -> None:
        from simulators.harness.services import mcp

        context = self.context
        server, tool = context.declarations.servers.tools.get(self.name, (None, {}))
        if server and server.client and server.client.has_ended:
            server.connect(context.runtime, context.workspace.project_env(), context.workspace.folders)
        if not server or not server.client:
            self.fail(f"The MCP server of {self.name} is no longer connected")
            return
        timeout = lenient.number(server.config.get("timeout")) or context.config.number("MCP_TOOL_TIMEOUT", 0)
        meta = {"claudecode/toolUseId": self.call.id}
        try:
            result = server.client.call(tool["name"], self.args, context.runtime.cancel, timeout / 1000 or None, meta)
        except mcp.McpError as error:
            self.fail(str(error))
            return
        self.attached = {key: result[key] for key in ("_meta", "structuredContent") if key in result}
        if result.get("isError"):
            self.fail(mcp.text_of(result) or "Unknown error")
        else:
            self._take(result, server.name)

    def pretend(self, output: str) -> None:
        blocks = [_text(output)] if output else []
        self.succeed(blocks, blocks, output)

    def replace_output(self, detail: Json) -> None:
        blocks = [_as_given(part) for part in lenient.objects(detail)]
        self.succeed(blocks or (detail if isinstance(detail, str) else compact_json(detail)), detail, self.output)

    def _take(self, result: JsonObject, server: str) -> None:
        """Structured content takes the place of the text."""
        parts, is_structured = lenient.objects(result, "content"), "structuredContent" in result
        if links := [part for part in parts if part.get("type") == "resource_link"]:
            self.attached["resourceLinks"] = [{k: v for k, v in link.items() if k != "type"} for link in links]
        kept = [part for part in parts if not (is_structured and part.get("type") == "text")]
        blocks = [block for part in kept for block in self._blocks(part, server)]
        if is_structured:
            text = compact_json(result["structuredContent"])
            if not blocks:
                self.succeed(text, text)
                return
            blocks.append(_text(text))
        self.succeed(blocks, blocks, "\n".join(block["text"] for block in blocks if "text" in block))

    def _blocks(self, part: JsonObject, server: str) -> list[JsonObject]:
        """A part of an MCP result, as the Messages API has it."""
        match part:
            case {"type": "image", "data": str(data), "mimeType": str(media_type)}:
                return self._binary("", data, media_type, server)
            case {"type": "audio", "data": str(data), "mimeType": str(media_type)}:
                return self._binary(f"[Audio from {server}] ", data, media_type, server)
            case {"type": "resource", "resource": {"uri": uri, **resource}}:
                lead = f"[Resource from {server} at {uri}] "
                if "blob" not in resource:
                    return [_text(lead + lenient.text(resource, "text"))]
                return self._binary(lead, lenient.text(resource, "blob"), lenient.text(resource, "mimeType"), server)
            case {"type": "resource_link", "name": name, "uri": uri}:
                about = f" ({part['description']})" if part.get("description") else ""
                return [_text(f"[Resource link: {name}] {uri}{about}")]
        return [_as_given(part)]

    def _binary(self, lead: str, data: str, media_type: str, server: str) -> list[JsonObject]:
        """It is saved beside the transcript, and only a picture is also shown."""
        import base64

        runtime = self.context.runtime
        try:
            content = base64.b64decode(data + "==")
        except ValueError:
            return [_text(f"{lead}Binary content ({media_type}) that is not base64")]
        name = f"mcp-{server}-blob-{runtime.clock.now()}-{runtime.ids.hex(6)}"
        path = os.path.join(
            self.context.workspace.record.transcript.folder, "tool-results", _file_name(name, media_type)
        )
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(content)
        if media_type in images.MEDIA_TYPES:
            return [*([_text(lead)] if lead else []), _image(media_type, data), _text(f"[Image: source: {path}]")]
        return [_text(f"{lead}Binary content ({media_type or 'unknown type'}, {len(content)} bytes) saved to {path}")]


def _file_name(stem: str, media_type: str) -> str:
    from mimetypes import MimeTypes

    subtype = media_type.partition("/")[2]
    extension = MimeTypes().guess_extension(media_type) or (f".{subtype}" if subtype.isalnum() else ".bin")
    return re.sub(r"[^\w-]", "_", stem) + extension


def _as_given(part: JsonObject) -> JsonObject:
    if part.get("type") == "image":
        return _image(lenient.text(part, "mimeType"), lenient.text(part, "data"))
    return _text(lenient.text(part, "text") if part.get("type") == "text" else compact_json(part))


def _image(media_type: str, data: str) -> JsonObject:
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _text(text: str) -> JsonObject:
    return {"type": "text", "text": text}
