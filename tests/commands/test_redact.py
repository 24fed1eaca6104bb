"""`sim redact` changes secrets and nothing else."""

import gzip
import json
import os

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from simulators import scrubbing
from simulators.cli import main
from simulators.redaction import redact

KEY = "sk-ant-api03-" + "a" * 30
LOG = """\
12:00 caf\u00e9 \u2028 started with {0}
{{"n": 1.10,  "text":"\\u00e9\\ud83d\\ude00 \\/\\n{0}\\t!", "url":"http://h:80","to":"a@b"}}
data: {{"headers": {{"authorization": "{1}", "accept": "*/*"}}, "api_keys": ["{1}", {{"type": "kept"}}], "b": ["kept"]}}

{{"arguments": "{{\\"password\\": \\"{1}\\"}}"}}
{{"cut": "short {0}"""
DIRTY, CLEAN = LOG.format(KEY, "two words"), LOG.format("[redacted]", "[redacted]")


@pytest.fixture
def sim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words, **options: CliRunner().invoke(main, ["redact", *words], catch_exceptions=False, **options)


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "bom"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_file_keeps_all_but_its_secrets(sim, tmp_path, encoding, mark, newline):
    def saved(text):
        return (mark + text.replace("\n", newline)).encode(encoding)

    (log := tmp_path / "log").write_bytes(saved(DIRTY))
    checked = sim("--check", "log")
    assert (checked.exit_code, log.read_bytes()) == (1, saved(DIRTY))
    assert checked.output.splitlines() == [
        "log:1:27: a well-known kind of key",
        "log:2:45: a well-known kind of key",
        "log:3:38: a value under a secret's name",
        "log:3:82: a value under a secret's name",
        "log:5:33: a value under a secret's name",
        "log:6:16: a well-known kind of key",
    ]
    assert sim("log").output == "log: masked 6\n"
    assert log.read_bytes() == saved(CLEAN)
    assert (sim("--check", "log").exit_code, sim("log").output) == (0, "")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_wide_text_with_no_mark_need_not_begin_in_ascii(sim, encoding):
    assert sim("-", input=f"été {KEY}".encode(encoding)).stdout_bytes == "été [redacted]".encode(encoding)


def test_a_whole_document_keeps_its_layout(sim):
    def document(value):
        return json.dumps({"cookie": value, "tokens": 5, "env": {"MY_KEY": [value]}, "token": {"a": "b"}}, indent=3)

    assert sim("-", input=document('a"b\\')).stdout == document("[redacted]")


def test_bytes_that_are_not_utf8_are_kept(sim):
    assert sim("-", input=b"caf\xe9 \xff TOKEN=abc\n").stdout_bytes == b"caf\xe9 \xff TOKEN=[redacted]\n"


def test_the_environments_secrets_are_found_and_never_printed(sim, tmp_path):
    value = 'plain"looking-9'
    (tmp_path / f"{value}.log").write_text(f"saw {value}\n{json.dumps([value])}")
    checked = sim("--check", ".", env={"DEPLOY_TOKEN": value})
    assert checked.output.splitlines() == [
        f"./[redacted].log:{place}: the value of a secret variable" for place in ("1:5", "2:3")
    ]
    assert sim("--check", ".").exit_code == 0


def test_a_mode_and_a_link_stay_and_a_clean_file_is_not_written(sim, tmp_path):
    (tmp_path / "log").write_text(KEY)
    (tmp_path / "log").chmod(0o640)
    (tmp_path / "link").symlink_to("log")
    (tmp_path / "clean").write_text("nothing")
    before = (tmp_path / "clean").stat()
    assert sim("link", "clean").exit_code == 0
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "log").read_text(), (tmp_path / "log").stat().st_mode & 0o777) == ("[redacted]", 0o640)
    assert (tmp_path / "clean").stat().st_ino == before.st_ino


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(KEY.encode(), mtime=0), "it is compressed"),
        (KEY.encode("utf-16")[:-1], "it begins as UTF-16-LE"),
        (b"SQLite format 3\0 " + KEY.encode(), "it is not text"),
    ],
    ids=["gzip", "cut-utf16", "binary"],
)
def test_a_file_that_cannot_be_cleaned_is_left_whole_and_fails_the_check(sim, tmp_path, content, message):
    (tmp_path / "logs" / "deep").mkdir(parents=True)
    (bad := tmp_path / "logs" / "bad").write_bytes(content)
    (good := tmp_path / "logs" / "deep" / "good").write_text(KEY)
    result = sim("absent", "logs")
    assert result.exit_code == 2
    assert "absent: No such file" in result.stderr
    assert message in result.stderr
    assert (bad.read_bytes(), good.read_text()) == (content, "[redacted]")
    assert sim("--check", "logs").exit_code != 0


def test_a_file_that_has_grown_meanwhile_loses_nothing(tmp_path):
    (log := tmp_path / "log").write_text("old, and more")
    with pytest.raises(OSError, match="it changed"):
        scrubbing.replace(str(log), b"old", b"new")
    assert (os.listdir(tmp_path), log.read_text()) == (["log"], "old, and more")


PIECES = [KEY, "AKIA" + "A" * 16, "password", "TOKEN=", "://u:", "@", "Bearer ", "Cookie: a=", *'"\\\n :=x{[é😀']
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
DATA = st.recursive(
    TEXTS | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "token"]), inner),
    max_leaves=6,
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(DATA, max_size=2), min_size=2, max_size=3), st.booleans())
def test_json_lines_stay_valid_and_hold_what_a_journal_would(values, ascii_only):
    records = [{"value": value} for value in values]
    content = "\n".join(json.dumps(record, ensure_ascii=ascii_only) for record in records).encode()
    cleaned = scrubbing.Scan(content, []).cleaned()
    assert [json.loads(line) for line in cleaned.split(b"\n")] == redact(redact(redact(records)))
    assert scrubbing.Scan(cleaned, []).secrets == []


def test_an_entry_that_is_a_name_and_a_value_is_masked_by_its_name(sim):
    def har(key):
        return {"headers": [{"name": "x-api-key", "value": key}, {"name": "accept", "value": "*/*"}, {"value": "a"}]}

    assert json.loads(sim("-", input=json.dumps(har("opaque"))).stdout) == redact(har("opaque")) == har("[redacted]")
