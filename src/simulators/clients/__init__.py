"""One profile for each real CLI: it reads the CLI's padded requests and maps portable calls. No I/O."""

from simulators.clients.claude import Claude
from simulators.clients.codex import Codex
from simulators.clients.gemini import Gemini
from simulators.clients.profile import Profile
from simulators.conversation import Request

PROFILES: dict[str, Profile] = {profile.cli: profile for profile in (Claude(), Codex(), Gemini())}
_ANY_CLIENT = Profile()


def recognise(request: Request) -> Profile:
    return next((profile for profile in PROFILES.values() if profile.sent(request)), _ANY_CLIENT)
