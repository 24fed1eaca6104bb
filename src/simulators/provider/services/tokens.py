"""Token counting. It gives the figure that the same request would be billed."""

from base64 import b64decode

from simulators.conversation import JsonObject, ScriptedRefusal
from simulators.engine.limits import input_tokens
from simulators.provider.admission import find_model
from simulators.provider.generation import read_request
from simulators.provider.http.bodies import parse
from simulators.provider.visit import Visit
from simulators.wires import bedrock
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields


def count(visit: Visit, body: JsonObject) -> int:
    if not visit.scope.settings.get("count_tokens", True):
        why = "the scenario says `count_tokens: false`"
        raise ScriptedRefusal(f"Counting tokens is not supported here: {why}.", status=501)
    request = read_request(visit, body)
    find_model(visit, request.model)
    return input_tokens(request)


def anthropic(visit: Visit) -> JsonObject:
    return {"input_tokens": count(visit, visit.body())}


def responses(visit: Visit) -> JsonObject:
    return {"object": "response.input_tokens", "input_tokens": count(visit, {"model": "", **visit.body()})}


def google(visit: Visit) -> JsonObject:
    body = visit.body()
    return {"totalTokens": count(visit, ProtoFields(body).child("generateContentRequest").data or body)}


def converse(visit: Visit) -> JsonObject:
    given = Fields(visit.body()).child("input")
    if not (invocation := given.child("invokeModel")).data:
        return {"inputTokens": count(visit, given.need("converse", dict))}
    try:
        body = parse(b64decode(invocation.need("body", str)))
    except ValueError:
        raise invocation.refuse("body", "Input should be valid base64") from None
    visit.wire = bedrock.INVOKE
    return {"inputTokens": count(visit, Fields(body).data)}
