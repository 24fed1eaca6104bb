"""`gemini --acp` on plain pipes, where the SDK would stand in the way."""

import os


def test_a_server_that_never_answers_holds_up_nothing_and_ends_with_the_process(host_of, fake):
    os.mkfifo(fake.work / "alive")
    mute = {"name": "mute", "command": "sh", "args": ["-c", "exec sleep 600 3> alive"], "env": []}
    host = host_of("gemini", "hello")
    host.request("session/new", cwd=host.cwd, mcpServers=[mute])
    with open(fake.work / "alive") as alive:
        assert host.call("initialize", protocolVersion=1)["protocolVersion"] == 1
        host.process.stdin.close()
        assert (host.process.wait(), alive.read()) == (0, "")


def test_a_scenarios_counters_are_shared_by_the_sessions_of_a_process(host_of):
    host = host_of("gemini", {"rules": [{"times": 1, "fail": {"status": 400}}], "say": "Fine."})
    answers = [host.response(host.prompt(host.open())) for _ in range(2)]
    assert (answers[0]["code"], answers[1]["stopReason"]) == (400, "end_turn")


def test_malformed_blocks_and_settings_are_refused_and_the_process_goes_on(host_of, fake):
    host = host_of("gemini", "hello")
    session = host.open()
    refusal = host.call(
        "session/prompt", sessionId=session, prompt=[{"type": "text", "text": "go"}, {"type": "text"}, 5]
    )
    assert [issue["path"] for issue in refusal["data"]] == [["prompt", 1], ["prompt", 2]]
    fake.write({"work/.gemini/settings.json": "{"})
    assert "settings.json" in host.call("session/new", cwd=host.cwd, mcpServers=[])["data"]["details"]
    assert host.completes(host.prompt(session))
