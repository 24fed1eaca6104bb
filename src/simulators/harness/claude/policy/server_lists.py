"""`deniedMcpServers` and `allowedMcpServers`, which name servers by their name, command or URL."""

from fnmatch import fnmatchcase

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient


def admit(settings: JsonObject, name: str, server: JsonObject) -> bool:
    """Once a list allows some commands, or some URLs, a name is not enough for a server of that kind."""
    if any(_fits(entry, name, server) for entry in lenient.objects(settings, "deniedMcpServers")):
        return False
    if not isinstance(settings.get("allowedMcpServers"), list):
        return True
    allowed = lenient.objects(settings, "allowedMcpServers")
    exact = [entry for entry in allowed if ("serverUrl" if "url" in server else "serverCommand") in entry]
    return any(_fits(entry, name, server) for entry in exact or allowed)


def _fits(entry: JsonObject, name: str, server: JsonObject) -> bool:
    if "serverCommand" in entry:
        return bool(entry["serverCommand"] == [server.get("command"), *lenient.strings(server, "args")])
    if "serverUrl" in entry:
        return "url" in server and fnmatchcase(lenient.text(server, "url"), lenient.text(entry, "serverUrl"))
    return entry.get("serverName") == name
