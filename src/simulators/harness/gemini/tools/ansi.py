"""Terminal codes, which the CLI strips from what commands and the model say."""

import re

_ANSI = r"\x1b\].*?(?:\x07|\x1b\\)|[\x1b\x9b][\[\]()#;?]*(?:\d{1,4}(?:[;:]\d{0,4})*)?[\dA-PR-TZcf-nq-uy=><~]"


def without_ansi(text: str) -> str:
    return re.sub(_ANSI, "", text) if "\x1b" in text or "\x9b" in text else text
