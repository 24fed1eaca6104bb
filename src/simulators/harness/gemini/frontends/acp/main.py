"""Where `gemini --acp` starts and ends."""

from contextlib import suppress

from simulators.harness.gemini.frontends.acp import dispatch
from simulators.harness.gemini.frontends.acp.connection import Connection
from simulators.harness.gemini.frontends.acp.methods import Methods
from simulators.harness.gemini.frontends.acp.opening import Opener
from simulators.harness.gemini.settings.config import Config
from simulators.harness.services import host
from simulators.harness.system.cancel import Interrupted

# When stdin closes, the real CLI finishes its work however long that takes. The fake must not be left behind.
_SECONDS_TO_FINISH = 3


def run(config: Config) -> int:
    runtime = config.runtime
    connection = Connection(runtime)
    opener = Opener(config, connection)
    methods = Methods(config, opener)
    own_session = opener.unseen()
    with suppress(Interrupted):
        for line in host.lines(runtime, runtime.cancel):
            dispatch.receive(methods, connection, line)
        connection.questions.hang_up()
        methods.finish(_SECONDS_TO_FINISH)
    connection.is_open = False
    methods.abandon_turns()
    methods.finish(_SECONDS_TO_FINISH)
    own_session.end()
    if runtime.cancel.signal:
        raise Interrupted
    return 0
