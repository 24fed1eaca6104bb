"""A request that comes again byte for byte is not read again, but all that can have changed is looked at again."""

import pytest

from support.web import ENDPOINTS, call, chat, post, said, user


@pytest.mark.scenario({"sequence": [{"say": "One."}, {"say": "Two."}, {"say": "{{ user }}"}]})
def test_the_scenario_goes_on(sim_provider):
    assert [said(chat(sim_provider.url, "Same.")) for _ in range(3)] == ["One.", "Two.", "Same."]
    assert [request.user for request in sim_provider.requests] == ["Same."] * 3


@pytest.mark.scenario({"rules": [{"when": {"header": {"x-team": "red"}}, "say": "Red."}], "say": "{{ model }}"})
def test_the_same_body_is_read_anew_with_other_headers_or_on_another_path(sim_provider):
    teams = [said(chat(sim_provider.url, headers={"x-team": team})) for team in ("red", "red", "blue", "red")]
    assert teams == ["Red.", "Red.", "m", "Red."]
    for model in ("a", "a", "b"):
        answer = post(f"{sim_provider.url}/v1beta/models/{model}:generateContent", ENDPOINTS["google"][2])
        assert answer.json["candidates"][0]["content"]["parts"][0]["text"] == model


def test_another_scenario_checks_it_anew(sim_provider):
    assert [chat(sim_provider.url).status for _ in range(2)] == [200, 200]
    sim_provider.load({"say": "x", "provider": {"models": [{"name": "other"}], "unknown_models": "refuse"}})
    assert [chat(sim_provider.url).status for _ in range(2)] == [404, 404]
    assert "does not exist" in sim_provider.warnings[0]


def test_a_file_that_it_names_may_have_gone(sim_provider):
    form = '--b\r\ncontent-disposition: form-data; name="purpose"\r\n\r\nuser_data\r\n'
    form += '--b\r\ncontent-disposition: form-data; name="file"; filename="a.pdf"\r\n\r\nText.\r\n--b--\r\n'
    name = post(f"{sim_provider.url}/v1/files", form, {"content-type": "multipart/form-data; boundary=b"}).json["id"]
    message = user([{"type": "file", "file": {"file_id": name}}])
    assert [chat(sim_provider.url, message).status for _ in range(2)] == [200, 200]
    call("DELETE", f"{sim_provider.url}/v1/files/{name}")
    assert chat(sim_provider.url, message).status in (400, 404)


def test_each_is_warned_of(sim_provider):
    for _ in range(2):
        chat(sim_provider.url, user([{"type": "hologram"}]))
    assert ["hologram" in record["warnings"][0] for record in sim_provider.journal] == [True, True]
