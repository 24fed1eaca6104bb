"""A scenario's `routes`, the default answers, and the prefixes of compatible services."""

import base64
import http.client
import io
import wave

import openai
import pytest
from openai import types
from openai.types import audio

from simulators import Provider, scenario

from support.sdks import KEY, strictly
from support.web import call, chat, get, post, said, user

SOUND = ("a.wav", b"RIFF\r\n\r\n\xff", "audio/wav")
SENTENCE = "This is a simulated transcript."


@pytest.fixture
def client(sim_provider):
    with openai.OpenAI(base_url=f"{sim_provider.url}/v1", api_key=KEY, max_retries=0) as client:
        yield client


def script(provider, /, *routes, **more):
    provider.load({"routes": list(routes), **more})


def test_a_route_answers_with_its_templates_and_is_journalled(sim_provider):
    answer = {"id": "{{ id }}", "n": "{{ body.n + query.more }}", "next": "{{ base_url }}{{ path }}"}
    route = {"method": "post", "path": "/v1/videos/{id}/remix", "status": 201, "json": answer}
    script(sim_provider, route | {"headers": {"X-Echo": "{{ body.note }}"}})
    got = post(f"{sim_provider.url}/v1/videos/a%20b/remix?more=2", {"n": 1, "note": "x\r\nset-cookie: {{ 1 }}"})
    assert (got.status, got.json) == (201, {"id": "a b", "n": 3, "next": f"{sim_provider.url}/v1/videos/a b/remix"})
    assert got.headers["x-echo"] == "x  set-cookie: {{ 1 }}"
    [record] = sim_provider.services
    assert (record.route, record.status, record.body["n"], sim_provider.warnings) == ("#1", 201, 1, [])


@pytest.mark.parametrize(
    ("path", "matching", "others"),
    [
        ("/v1/x", ["/v1/x/", "/x", "/api/v1/x", "/openai/deployments/d/x", "//v1/x?q=1"], ["/v1/x/y", "/v2/x"]),
        ("/a.b/{id}:run", ["/a.b/1:run", "/a.b/1%3Arun"], ["/axb/1:run", "/a.b/1/2:run", "/v1/a.b/1:run"]),
        ("/v1/*", ["/v1/a/b"], ["/a"]),
        ({"regex": "(?i)/a|/b[0-9]+"}, ["/A", "/b12"], ["/ab", "/x/b1"]),
    ],
)
def test_patterns_in_paths(sim_provider, path, matching, others):
    script(sim_provider, {"path": path, "status": 204})
    assert [one for one in matching + others if get(sim_provider.url + one).status == 204] == matching


def test_bodies_and_includes(sim_provider, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/a.png").write_bytes(b"\x89\0")
    (tmp_path / "more/b.yaml").write_text("routes: [{path: /file, file: a.png}, {path: /text, text: later}]")
    (main := tmp_path / "main.yaml").write_text(
        "include: more/b.yaml\n"
        "routes: [{path: /text, text: 1.10 é}, {path: /bytes, base64: /w A=}, {path: /null, json: null}]"
    )
    sim_provider.load(main)
    answers = [get(f"{sim_provider.url}/{name}") for name in ("file", "text", "bytes", "null")]
    assert [(answer.headers["content-type"], answer.content) for answer in answers] == [
        ("image/png", b"\x89\0"),
        ("text/plain; charset=utf-8", "1.10 é".encode()),
        ("application/octet-stream", b"\xff\0"),
        ("application/json", b"null"),
    ]
    assert [record.route for record in sim_provider.services] == ["b/#1", "#1", "#2", "#3"]
    (tmp_path / "more/a.png").write_bytes(b"new")
    sim_provider.load(main)
    assert get(f"{sim_provider.url}/file").content == b"new"


def test_conditions_see_forms_queries_and_headers(sim_provider, client):
    when = {"body": {"file.filename": "a.wav", "temperature": 0.5}, "query": {"v": 2}, "header": {"X-Team": "a"}}
    script(sim_provider, {"path": "/v1/audio/transcriptions", "when": when, "json": {"text": "{{ body.file.size }} B"}})

    def heard(team):
        options = {"extra_query": {"v": 2}, "extra_headers": {"x-team": team}}
        return client.audio.transcriptions.create(model="m", file=SOUND, temperature=0.5, **options).text

    assert [heard("a"), heard("b")] == ["9 B", SENTENCE]


def test_times_and_failures_give_way_to_what_follows_and_do_not_warn(sim_provider):
    path = "/v1/chat/completions"
    script(
        sim_provider,
        {"path": path, "fail": {"status": 503, "times": 1}},
        {"path": path, "fail": {"status": 429, "times": 2, "retry_after": 3}, "times": 1, "status": 202},
        {"path": path, "fail": 500, "times": 1},
        say="built in",
    )
    answers = [chat(sim_provider.url) for _ in range(6)]
    assert [answer.status for answer in answers] == [503, 429, 429, 202, 500, 200]
    assert (answers[1].message, answers[1].headers["retry-after"]) == ("Rate limit exceeded", "3")
    assert (said(answers[-1]), len(sim_provider.requests), sim_provider.warnings) == ("built in", 1, [])


def test_faults(sim_provider):
    script(
        sim_provider,
        {"path": "/before", "fail": "disconnect"},
        {"path": "/after", "text": "abcd", "fail": "disconnect"},
        {"path": "/short", "text": "abcd", "fail": "truncate"},
    )
    with pytest.raises(http.client.RemoteDisconnected):
        get(f"{sim_provider.url}/before")
    with pytest.raises(http.client.IncompleteRead):
        get(f"{sim_provider.url}/after")
    assert get(f"{sim_provider.url}/short").content == b"ab"


@pytest.mark.scenario("hello", allow_misses=True)
def test_a_route_needs_the_key_and_a_failing_template_is_a_miss(sim_provider):
    script(sim_provider, {"path": "/a", "times": 1, "text": "{{ body.name }}"}, provider={"api_key": "k"})
    assert post(f"{sim_provider.url}/a", {"name": "x"}).status == 401
    assert post(f"{sim_provider.url}/a", {}, {"x-api-key": "k"}).status == 400
    [miss] = sim_provider.misses
    assert miss.startswith("Route #1 cannot answer: a template failed")
    assert post(f"{sim_provider.url}/a", {"name": "x"}, {"x-api-key": "k"}).content == b"x"


def test_a_404_says_how_to_script_the_route(sim_provider, tmp_path):
    url = f"{sim_provider.url}/v1/fine_tuning/jobs/a:b"
    (path := tmp_path / "advised.yaml").write_text(call("DELETE", url).message.partition("scenario: ")[2])
    sim_provider.load(path)
    assert (call("DELETE", url).json, get(url).status) == ({}, 404)


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ({"json": {}}, "`path` is missing"),
        ({"path": "/a"}, "there is no answer here"),
        ({"path": "https://example.com/a", "status": 200}, "begins with /"),
        ({"path": "/a?b=1", "status": 200}, "has no query"),
        ({"path": "/_sim/reset", "status": 200}, "control the server"),
        ({"path": "/a/{{ id }}", "status": 200}, "braces in a path hold a name"),
        ({"path": "/{a}/{a}", "status": 200}, "stands twice"),
        ({"path": "/{body}", "status": 200}, "would hide"),
        ({"path": {"regex": "("}, "status": 200}, "bad regex"),
        ({"path": "/a", "method": "PSOT", "status": 200}, "Did you mean 'POST'"),
        ({"path": "/a", "status": 99}, "greater than or equal to 200"),
        ({"path": "/a", "status": 204, "text": "x"}, "has no body"),
        ({"path": "/a", "json": 1, "text": "x"}, "one body"),
        ({"path": "/a", "base64": "é"}, "not base64"),
        ({"path": "/a", "file": "nowhere.bin"}, "cannot read"),
        ({"path": "/a", "text": "{{ user }}"}, "unknown variable 'user'"),
        ({"path": "/a", "headers": {"Content-Length": 1}}, "cannot be set"),
    ],
)
def test_mistakes(route, message):
    with pytest.raises(scenario.ScenarioError, match=message):
        scenario.load({"routes": [route]})


def test_a_scenario_from_the_network_reads_no_file():
    with pytest.raises(scenario.ScenarioError, match="cannot read files"):
        scenario.load_text(f"routes: [{{path: /a, file: '{__file__}'}}]".encode(), "sent")


def test_default_moderation(sim_provider, client):
    for given, count in [("ab", 1), (["a", "b"], 2), ([{"type": "text", "text": "a"}] * 2, 1)]:
        strictly(types.ModerationCreateResponse, answer := client.moderations.create(input=given))
        assert [result.flagged for result in answer.results] == [False] * count
    assert sim_provider.warnings == []
    for body in ({}, {"input": 3}, "nonsense"):
        assert post(f"{sim_provider.url}/v1/moderations", body).status == 400
    assert "Missing required parameter: 'input'" in sim_provider.warnings[0]


def test_a_provider_that_only_relays_gives_no_default(sim_provider):
    with Provider({"routes": [{"path": "/v1/moderations", "json": "theirs"}]}) as upstream:
        sim_provider.load({"provider": {"upstream": upstream.url}})
        assert post(f"{sim_provider.url}/v1/moderations", {"input": "a"}).json == "theirs"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_default_transcription(client):
    def heard(route=client.audio.transcriptions, **options):
        return route.create(model="whisper-1", file=SOUND, **options)

    timed = heard(response_format="verbose_json", timestamp_granularities=["word", "segment"])
    *deltas, done = heard(stream=True)
    for kind, answer in [
        (audio.Transcription, heard()),
        (audio.TranscriptionVerbose, timed),
        (audio.TranscriptionDiarized, heard(response_format="diarized_json")),
        (audio.TranscriptionStreamEvent, done),
        (audio.Translation, heard(client.audio.translations)),
        (audio.TranslationVerbose, heard(client.audio.translations, response_format="verbose_json")),
    ]:
        strictly(kind, answer)
        assert answer.text == SENTENCE
    assert ("".join(event.delta for event in deltas), len(timed.words)) == (SENTENCE, 5)
    assert [heard(response_format=form)[:4] for form in ("text", "srt", "vtt")] == ["This", "1\n00", "WEBV"]


def test_default_speech(client):
    def spoken(**options):
        return client.audio.speech.create(model="tts-1", voice="alloy", input="hi", **options).content

    marks = {"mp3": b"ID3", "opus": b"OggS", "aac": b"\xff\xf1", "flac": b"fLaC", "pcm": bytes(4800)}
    assert [form for form, mark in marks.items() if not spoken(response_format=form).startswith(mark)] == []
    assert spoken() == spoken(response_format="mp3")
    with wave.open(io.BytesIO(spoken(response_format="wav"))) as sound:
        assert (sound.getframerate(), sound.getnframes()) == (24000, 2400)
    with pytest.raises(openai.BadRequestError, match="no default answer"):
        spoken(response_format="midi")


def test_default_images(client):
    inline = client.images.generate(model="gpt-image-1", prompt="a cat", n=2)
    linked = client.images.generate(model="dall-e-3", prompt="a cat")
    edited = client.images.edit(model="gpt-image-1", prompt="a hat", image=[SOUND, SOUND], n=3)
    [event] = client.images.generate(model="gpt-image-1", prompt="a cat", stream=True)
    strictly(types.ImageGenStreamEvent, event)
    for answer, count in [(inline, 2), (linked, 1), (edited, 3)]:
        strictly(types.ImagesResponse, answer)
        assert len(answer.data) == count
    picture = get(linked.data[0].url).content
    assert picture.startswith(b"\x89PNG")
    assert picture == base64.b64decode(inline.data[0].b64_json) == base64.b64decode(event.b64_json)


@pytest.mark.scenario({"say": "OK"})
def test_the_prefixes_of_compatible_services(sim_provider, client):
    vertex = "/v1beta1/projects/p/locations/l/endpoints/openapi"
    for prefix in ("/api/v1", "/v1beta/openai", "/openai/v1", "/inference/v1", "/api/paas/v4", vertex):
        there = client.with_options(base_url=sim_provider.url + prefix)
        assert there.chat.completions.create(model="m", messages=[user("hi")]).choices[0].message.content == "OK"
        assert there.responses.create(model="m", input="hi").output_text == "OK"
        assert len(there.embeddings.create(model="m", input="hi", dimensions=3).data[0].embedding) == 3
        assert [model.id for model in there.models.list()] == ["sim-model"]
        assert not there.moderations.create(input="hi").results[0].flagged
