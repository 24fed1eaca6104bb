import pytest

from simulators.harness.surface import Names

SETTINGS = Names(
    "setting",
    modelled="MY_KEY model servers sandbox.network.port",
    no_effect="theme servers.quiet.oauth",
    not_modelled="sandbox voice=false servers.*.oauth hooks.*.once level=0 MY_* MY_LEVEL=0",
)


@pytest.mark.parametrize(
    ("given", "lacking"),
    [
        ({"model": "m", "theme": "dark", "unknown": 1}, []),
        ({"MY_KEY": "k", "MY_LEVEL": "0", "MY_NEW": "0", "MYSELF": 1}, ["MY_NEW"]),
        ({"voice": True}, ["voice"]),
        ({"voice": False, "level": "0"}, []),
        ({"voice": None, "sandbox": {}, "level": ""}, []),
        ({"sandbox": {"enabled": False}}, ["sandbox.enabled"]),
        ({"sandbox": {"network": {"port": 1, "hosts": ["a"]}}}, ["sandbox.network.hosts"]),
        ({"servers": {"a": {"url": "u"}, "b": {"oauth": {"id": 1}}, "quiet": {"oauth": 1}}}, ["servers.b.oauth"]),
        ({"hooks": {"Stop": [{"command": "a"}, {"once": True}]}}, ["hooks.Stop.once"]),
        ({"servers": "not an object", "hooks": 3}, []),
    ],
)
def test_only_what_is_given_and_not_modelled_is_lacking(given, lacking):
    assert list(SETTINGS.lacking(given)) == lacking


@pytest.mark.parametrize(
    ("name", "is_known"),
    [("voice", True), ("model.name", True), ("hooks", True), ("hooks.Stop.if", False), ("x", False)],
)
def test_a_name_is_known_by_itself_or_through_its_relatives(name, is_known):
    assert SETTINGS.knows(name) == is_known
