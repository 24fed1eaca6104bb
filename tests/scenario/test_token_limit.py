"""Where a request's limit cuts a reply."""

import pytest

from support.web import chat, said


@pytest.mark.parametrize(
    ("reply", "text", "finish"),
    [
        ({"say": "12345678"}, "12345678", "stop"),
        ({"say": "123456789"}, "12345678", "length"),
        ({"think": "1234", "say": "5678"}, "5678", "stop"),
        ({"say": "123456789", "usage": {"output": 2}}, "123456789", "stop"),
        ({"say": "123456789", "usage": {"output": 3}}, "12345678", "length"),
    ],
)
def test_a_reply_that_fits_exactly_is_not_cut(sim_provider, reply, text, finish):
    sim_provider.load(reply)
    answer = chat(sim_provider.url, max_tokens=2)
    assert (said(answer), answer.json["choices"][0]["finish_reason"]) == (text, finish)
