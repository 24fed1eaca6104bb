import pytest

from simulators.verify.comparing.differences import between


def event(kind, number, **fields):
    return {"type": kind, "uuid": f"<uuid:{number}>", **fields}


@pytest.mark.parametrize(
    ("left", "right", "found"),
    [
        ({"a": 1, "b": [2]}, {"b": [2], "a": 1}, []),
        (1, True, [{"path": "x", "l": 1, "r": True}]),
        (1, 1.0, [{"path": "x", "l": 1, "r": 1.0}]),
        ({"a": None}, {}, [{"path": "x.a", "l": None}]),
        ([], {}, [{"path": "x", "l": [], "r": {}}]),
        ([1, 2], [2, 1], [{"path": "x.0", "r": 2}, {"path": "x.1", "l": 2}]),
        (
            [event("start", 1), event("lost", 2), event("end", 3, n=1)],
            [event("start", 1), event("end", 2, n=2)],
            [{"path": "x.1(lost)", "l": {"type": "lost", "uuid": "<uuid>"}}, {"path": "x.2(end).n", "l": 1, "r": 2}],
        ),
        (
            [event("start", 1), event("end", 1)],
            [event("start", 1), event("end", 2)],
            [{"path": "x.1(end).uuid", "l": "<uuid:1>", "r": "<uuid:2>"}],
        ),
    ],
)
def test_between(left, right, found):
    assert between({"x": left}, {"x": right}, ("l", "r")) == found
