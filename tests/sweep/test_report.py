"""A sweep's options, its report, what it leaves behind, and what it says when it cannot be made."""

import asyncio
import itertools
import threading

import pytest

from simulators import Provider

from support.web import chat, get, said

TABLE = """\
Unsafe in 1 of 4 cases: 3 raised, 1 wrong.

With no fault the code gives 'one two'
  request 1: openai-chat m, turn 1 step 1, user 'a'
  request 2: openai-chat m, turn 1 step 1, user 'b'

fault       place       request 1   request 2
400         before      raised      raised
503         before      raised      WRONG

2:503:before wrong: it gave 'one'
  strikes:
    - when: {user: {equals: b}}
      fail: {status: 503}"""


@pytest.mark.scenario({"sequence": [{"say": "one"}, {"say": "two"}]})
def test_the_table_the_progress_and_the_journal(sim_provider, capsys):
    def code():
        first, second = said(chat(sim_provider.url, "a")), chat(sim_provider.url, "b")
        return first if second.status == 503 else f"{first} {said(second)}"

    assert sim_provider.sweep(code, faults=[503, "400"]) == TABLE
    assert capsys.readouterr().err.splitlines()[2:] == ["[3/4] 2:400:before raised", "[4/4] 2:503:before wrong"]
    records = [record.get("verdict") or record.get("name") or record["status"] for record in sim_provider.journal]
    assert records == [*[200, 200, "baseline"] * 2, 400, "raised", 503, "raised", 200, 400, "raised", 200, 503, "wrong"]
    assert code() == "one two"


def test_pytest_shows_the_whole_report(pytester):
    pytester.makepyfile("""
        from support.web import chat

        def test_it(sim_provider):
            report = sim_provider.sweep(lambda: chat(sim_provider.url).status, faults=range(500, 510))
            assert not report.unsafe, report
    """)
    pytester.runpytest("-o", "asyncio_default_fixture_loop_scope=function").stdout.fnmatch_lines(
        ["E * 505 * before * WRONG", "E * fail: {status: 509}"]
    )


def test_the_bound_says_what_it_cut_and_spreads_the_rest(sim_provider):
    def code():
        return [said(chat(sim_provider.url, prompt)) for prompt in "abc"]

    report = sim_provider.sweep(code, faults=[400, 401, 402, 403], max_cases=3)
    assert [case.name for case in report.cases] == ["1:400:before", "2:401:before", "3:402:before"]
    assert (report.cut, "9 more did not run" in report) == (9, True)


@pytest.mark.scenario({"rules": [{"when": {"model": "m"}, "say": "OK"}]})
def test_a_miss_that_a_fault_leads_to_is_a_note_and_not_the_tests(sim_provider):
    def code():
        answer = chat(sim_provider.url)
        return said(answer if answer.status == 200 else chat(sim_provider.url, model="fallback"))

    [note] = sim_provider.sweep(code, faults=500).notes
    assert note.startswith("In 1:500:before the scenario could not answer: No rule")
    assert sim_provider.misses == []


@pytest.mark.scenario({"sequence": [{"say": "one"}, {"say": "two"}]})
def test_what_a_run_with_no_fault_has_played_is_not_unused(sim_provider):
    sim_provider.sweep(lambda: chat(sim_provider.url).status == 200 or chat(sim_provider.url, "more"), faults=500)
    assert sim_provider.unused == ["rule 'default', reply 2 of its sequence"]


def test_only_the_warnings_of_a_run_with_no_fault_are_the_tests(sim_provider):
    def code():
        get(f"{sim_provider.url}/always")
        return chat(sim_provider.url).status == 200 or get(f"{sim_provider.url}/after-a-fault")

    sim_provider.sweep(code, faults=500)
    assert ["/always" in warning for warning in sim_provider.warnings] == [True]


def test_a_secret_in_a_result_reaches_neither_report_nor_journal(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", secret := "plain" * 30)
    with Provider() as provider:
        report = provider.sweep(lambda: f"{chat(provider.url).status} {secret} {secret}", faults=500)
        assert report.unsafe[0].detail == "gave '500 [redacted] [redacted]'"
        assert "plain" * 2 not in f"{report} {provider.journal}"


def test_verdicts_that_say_little_have_a_note(sim_provider):
    runs = itertools.count()
    report = sim_provider.sweep(lambda: (next(runs) < 2 and chat(sim_provider.url) and None) or None, faults=500)
    assert report.notes == [
        "The code gives no result, so a wrong one cannot be seen.",
        "In 1:500:before the fault did not strike, because the code did not get to that request.",
    ]


@pytest.fixture(scope="module")
def provider():
    with Provider({"rules": [{"when": {"user": "hi"}, "say": "OK"}]}) as provider:
        yield provider


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"faults": "truncated"}, "no fault 'truncated'. Did you mean 'truncate'"),
        ({"faults": [200]}, "a status from 400 to 599"),
        ({"faults": []}, "`faults` is empty"),
        ({"faults": "error"}, "a request that does not stream"),
        ({"only": "1:truncate:midle"}, "Did you mean '1:truncate:middle'"),
        ({"only": 7}, "A name is REQUEST:FAULT:PLACE"),
        ({"timeout": "2s"}, "`timeout` is a number of seconds"),
        ({"max_cases": 0}, "`max_cases` is a whole number"),
        ({"fault": 429}, "no option 'fault'. Did you mean 'faults'"),
    ],
)
def test_bad_options(provider, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        provider.sweep(lambda: said(chat(provider.url)), **options)


class Incomparable:
    def __eq__(self, other):
        raise TypeError("ambiguous")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (lambda provider, kept: 1 / 0, "the code fails with no fault: ZeroDivisionError"),
        (lambda provider, kept: kept.append(chat(provider.url)) or 1 / (2 - len(kept)), "fails on its second run"),
        (lambda provider, kept: "cached", "no reply from this provider"),
        (lambda provider, kept: chat(provider.url, "bye").status, "the scenario could not answer the code"),
        (lambda provider, kept: chat(provider.url).json["id"], "different results with no fault"),
        (lambda provider, kept: kept.append("hi") or {chat(provider.url).status for _ in kept}, "other requests"),
        (lambda provider, kept: chat(provider.url) and Incomparable(), "cannot be compared with `==`: ambiguous"),
        (lambda provider, kept: asyncio.sleep(0), "Use `await sweep_async"),
        (lambda provider, kept: provider.sweep(list), "in a sweep already"),
    ],
)
def test_code_that_gives_nothing_to_compare_with(provider, code, words):
    kept = []
    with pytest.raises(ValueError, match=words):
        provider.sweep(lambda: code(provider, kept))
    assert said(chat(provider.url)) == "OK"


def test_code_that_hangs_with_no_fault(provider):
    never = threading.Event()
    with pytest.raises(ValueError, match=r"with no fault, the code did not end within 0\.1 s"):
        provider.sweep(never.wait, timeout=0.1)
    never.set()


async def test_what_is_no_coroutine_function(provider):
    with pytest.raises(ValueError, match="Put `lambda:` before the call"):
        await provider.sweep_async(asyncio.sleep(0))
    with pytest.raises(ValueError, match="nothing to await"):
        await provider.sweep_async(list)
