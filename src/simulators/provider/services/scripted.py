"""A side route's own section of the scenario."""

from simulators.conversation import Failure, JsonObject, ScriptedRefusal
from simulators.provider.visit import Visit


def settings_of(visit: Visit, service: str) -> JsonObject:
    """Raises the section's `fail`, while that applies."""
    settings: JsonObject = visit.scope.settings.get(service) or {}
    failures = visit.scope.service_failures
    if (fail := settings.get("fail")) and (fail["times"] is None or failures[service] < fail["times"]):
        failures[service] += 1
        raise ScriptedRefusal.because(Failure(**{key: fail[key] for key in Failure._fields if key in fail}))
    return settings
