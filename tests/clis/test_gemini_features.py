"""Vertex AI against our provider, and the subcommands that check extensions and place skills."""

import pytest

from simulators import Provider

SKILL = "---\nname: notes\ndescription: Takes notes.\n---\nWrite.\n"


@pytest.mark.parametrize(
    ("credentials", "has_notice"),
    [({"GOOGLE_API_KEY": "dummy"}, False), ({"GOOGLE_CLOUD_PROJECT": "p", "GOOGLE_CLOUD_LOCATION": "global"}, True)],
)
def test_vertex_runs_a_turn_with_a_tool_against_our_provider(fake, credentials, has_notice):
    with Provider({"steps": [{"shell": "echo hi"}, {"say": "OK"}]}) as provider:
        env = {"GOOGLE_GENAI_USE_VERTEXAI": "true", "GOOGLE_VERTEX_BASE_URL": provider.url, **credentials}
        run = fake.run("gemini", "-p", "go", "-m", "gemini-2.5-pro", "--yolo", "--skip-trust", env=env)
        assert (run.stdout, "does not model" in run.stderr) == ("OK\n", has_notice), run.stderr
        assert [request.wire for request in provider.requests] == ["vertex-native"] * 2


def test_vertex_needs_a_key_or_a_project(fake):
    env = {"GOOGLE_GENAI_USE_VERTEXAI": "true", "GOOGLE_VERTEX_BASE_URL": "http://127.0.0.1:9"}
    run = fake.run("gemini", "-p", "go", env=env)
    assert (run.returncode, "When using Vertex AI" in run.stderr) == (41, True)


def test_a_linked_skill_is_removed_without_its_source(fake):
    fake.write({"work/notes/SKILL.md": SKILL})
    assert fake.run("gemini", "skills", "link", "notes", "--consent").returncode == 0
    fake.run("gemini", "skills", "disable", "notes")
    fake.run("gemini", "skills", "enable", "notes")
    assert "notes [Enabled]" in fake.run("gemini", "skills", "list").stdout
    fake.run("gemini", "skills", "uninstall", "notes")
    assert fake.run("gemini", "skills", "list").stdout == "No skills discovered.\n"
    assert (fake.work / "notes/SKILL.md").read_text() == SKILL


def test_a_skill_is_not_installed_over_itself(fake):
    fake.write({"home/.gemini/skills/notes/SKILL.md": SKILL})
    run = fake.run("gemini", "skills", "install", fake.home / ".gemini/skills/notes", "--consent")
    assert (run.returncode, (fake.home / ".gemini/skills/notes/SKILL.md").read_text()) == (1, SKILL)
