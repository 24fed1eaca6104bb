"""Takes secrets out of whatever is about to be stored or shown.

A secret is known by its name (`names`), by its looks (the table in `looks`) or by its value. `text` finds it in a
string, and `data` and `settings` in JSON.
"""

from simulators.redaction.data import Place, redact
from simulators.redaction.looks import NAMED
from simulators.redaction.names import is_secret_name, secrets_in
from simulators.redaction.settings import mask_settings
from simulators.redaction.text import MASK, Secret, could_be_real, find, masked, spellings

__all__ = [
    "MASK",
    "NAMED",
    "Place",
    "Secret",
    "could_be_real",
    "find",
    "is_secret_name",
    "mask_settings",
    "masked",
    "redact",
    "secrets_in",
    "spellings",
]
