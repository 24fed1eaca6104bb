"""Cached contents: the beginning of a conversation, which later requests name."""

import re

from simulators.conversation import Failure, JsonObject, Refused
from simulators.engine.answer import Answer
from simulators.engine.caching import SHORTEST
from simulators.engine.limits import input_tokens
from simulators.history import NO_RECALL
from simulators.provider.admission import find_model
from simulators.provider.state.kinds import Kind, Row, timestamp
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields

_SETTINGS = ("systemInstruction", "tools", "toolConfig")
_USUAL_TTL = "3600s"


def expand(visit: Visit, body: JsonObject) -> JsonObject:
    """The request with all that its cache holds."""
    fields = ProtoFields(body)
    if not (name := _last(fields.text("cachedContent"))):
        return body
    cache = CACHES.use(visit, name)
    if not cache.hidden:
        return body
    if any(map(fields.raw, _SETTINGS)):
        rule = "can not be used with GenerateContent request setting system_instruction, tools or tool_config"
        raise Refused(f"CachedContent {rule}.")
    if (asked := _last(visit.params.get("model", ""))) != (cached := _last(cache.document["model"])):
        models = f"GenerateContent request (models/{asked}) and CachedContent (models/{cached})"
        raise Refused(f"Model used by {models} has to be the same.")
    own = [content.data for content in fields.children("contents", required=True)]
    return {**body, **cache.hidden, "contents": [*cache.hidden["contents"], *own]}


def bill(visit: Visit, answer: Answer) -> Answer:
    """The cache's tokens count as read from it, unless the scenario has its own figures."""
    request, usage = answer.situation.request, answer.reply.usage
    cache = CACHES.rows(visit).get(_last(ProtoFields(request.body).text("cachedContent")))
    if not (cache and cache.hidden) or usage.prompt != input_tokens(request):
        return answer
    read = cache.document["usageMetadata"]["totalTokenCount"]
    usage = usage._replace(input=usage.prompt - read, cache_read=read, cache_write=0)
    return answer._replace(reply=answer.reply._replace(usage=usage))


def _last(name: str) -> str:
    return name.rpartition("/")[2]


def _blank(visit: Visit, name: str) -> Row:
    project = re.search("projects/[^/]+/locations/[^/]+/", visit.path)
    times = dict.fromkeys(("createTime", "updateTime"), timestamp(visit))
    return Row(name, {"name": f"{project[0] if project else ''}cachedContents/{name}", **times})


def _create(visit: Visit) -> JsonObject:
    body, cache = ProtoFields(visit.body()), _blank(visit, visit.scope.state.new_id())
    find_model(visit, _last(model := body.need("model", str)))
    cache.hidden = {key: body.raw(key) for key in _SETTINGS if body.raw(key)}
    cache.hidden["contents"] = [content.data for content in body.children("contents")]
    if (tokens := input_tokens(visit.wire.read_request(cache.hidden, NO_RECALL))) < SHORTEST:
        visit.warn(f"a cached content has about {tokens} tokens, and the real provider wants at least {SHORTEST}")
    cache.document |= {
        "model": model,
        "displayName": body.text("displayName"),
        "expireTime": _expiry(visit, body),
        "usageMetadata": {"totalTokenCount": tokens},
    }
    return CACHES.put(visit, cache).document


def _extend(visit: Visit) -> JsonObject:
    cache = CACHES.addressed(visit)
    cache.document |= {"expireTime": _expiry(visit, ProtoFields(visit.body())), "updateTime": timestamp(visit)}
    return cache.document


def _expiry(visit: Visit, body: Fields) -> str:
    if not (ttl := re.fullmatch(r"([0-9]{1,10}(?:\.[0-9]+)?)s", body.text("ttl") or _USUAL_TTL)):
        raise body.refuse("ttl", "Input should be seconds that end with 's', such as '300s'")
    return body.text("expireTime") or timestamp(visit, float(ttl[1]))


CACHES: Kind[Row] = Kind(
    "google",
    "cachedContents",
    Failure(403, "CachedContent not found (or permission denied)"),
    paging=Paging("google", usual=100, most=1000, key="cachedContents"),
    create=_create,
    delete=lambda visit, row: {},
    blank=_blank,
    actions={("PATCH", ""): _extend},
)
