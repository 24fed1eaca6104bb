"""What secrets look like in text.

Time is linear in the text. A row is tried only where its hint stands, and is compiled only then. A pattern that fails
reads a bounded stretch, or never past a character that its next try would need before it, such as a quote or a `/`.
A repeated group is atomic and not possessive, which Python before 3.11.5 matches wrongly.
"""

from typing import NamedTuple

from simulators.redaction import names

NAMED = "a value under a secret's name"


class Look(NamedTuple):
    hint: str
    """In lower case."""
    lead: str
    """A pattern that begins where the hint does."""
    value: str
    """A pattern for what follows the lead. Its last group holds the secret."""
    kind: str
    program: str = ""
    """It counts only in this program's command line."""


_QUOTE = r"\\?[\"']"
# A quote that closes nothing, since the word goes on.
_INNER_QUOTE = rf"{_QUOTE}(?=[\w!@#$%^&*(+=~?-])"


def _word(next_name: str) -> str:
    """Up to a space, an escape, a closing quote, or the next `&name=value`."""
    return rf"(?>(?:[^\s\"'&,;\\\x1b]|{_INNER_QUOTE}|\\(?![\snrtu\"'\\])|[&,;]++(?!{next_name}=[^\s=]|[\s\"'\\]|$))+)"


_WORD = _word(r"[A-Za-z_][\w.-]{0,30}")
_SHELL_WORD = _word(r"[A-Z_]{1,40}")
_QUOTED = (
    r"\"(?![,)]\s)((?>(?:[^\"\\\r\n]|\\.|(?<![=:>\s])\"(?=\w))+))(?=\")"
    r"|'(?![,)]\s)((?>(?:[^'\\\r\n]|\\.|'\\''|'\"'\"'|(?<![=:>\s])'(?:'|(?=\w)))+))(?=')"
    # Inside a JSON string.
    r"|\\[\"']((?>(?:[^\"'\\\r\n]|(?<![=:>\s])'(?=\w)|\\{4}|\\{3}\"|\\[^\"'])+))(?=\\[\"'])"
)
_PLACEHOLDER = r"\$?\{[\w.]{0,80}+\}"
_CALL_OR_INDEX = r"[\w.]{1,80}+[(\[](?:[\s\\]|[bfr]?[\"']|$|[\w.]{0,80}+[)\],(=])"
_SECRETS_VARIABLE = r"(?:[a-z_.]{0,60}[_.]|[a-z]{1,20}\d_[a-z]{1,20}_)?(?:key|token|secret|password|credentials)[,)}]"
_NOT_CODE = rf"(?![=$\[]|\(\?|{_PLACEHOLDER}|{_CALL_OR_INDEX}|{_SECRETS_VARIABLE}|(?:None|null|[Tt]rue|[Ff]alse)\b)"
# Where prose or a type could stand too, a value counts only if it looks like no word.
_NO_WORD = (
    rf"{_NOT_CODE}(?![<{{(]|(?:[A-Za-z_]{{1,40}}+\d?\.){{1,8}}[A-Za-z_]{{1,40}}+\d?\b|\w{{2,8}}://|\d{{4}}-\d\d-\d\d)"
    r"(?:(?=[^\s\"'\\]{0,64}?(?:[A-Za-z][\"']?\d|\d[A-Za-z]|\d{8}|\w[!@#$%^&*]+\w))(?=\S{7})"
    r"|(?=[^\s\"'\\]{0,64}?\d)(?=[^\s,;\"'\\]{8})"
    r"|(?=[\w+/=-]{16})(?=\S{0,64}?[a-z][A-Z]{2})(?=\S{0,64}?[A-Z][a-z][A-Z]))"
)
_OPAQUE = rf"{_NO_WORD}({_WORD})"
_IS = rf"(?:{_QUOTE}\]?)?[ \t]*+(?:=>|:=|[:=])"
_ASSIGNED = (
    rf"[ \t]*+b?(?:{_QUOTED})"
    # TOKEN=x, but not token==None or api_key=os.environ["K"].
    rf"|(?<=[A-Z0-9]=){_NOT_CODE}({_SHELL_WORD})|(?<=[a-z]=){_NOT_CODE}({_WORD})"
    # With no space it may also be a part of an ARN, or a URL's user.
    rf"|(?:[ \t]++|(?>(?:\\t)+)|(?<!:secret:)(?![^\s@]{{0,100}}+@[\w.-]{{1,64}}+[/:]))(?:{_QUOTE})?{_OPAQUE}"
)
_HEADER = rf"{_IS}(?>(?:[ \t]|\\t)*)(?:b?{_QUOTE})?"
_AUTHORIZATION = (
    rf"(?i:Bearer|Basic|token)[ \t]++(?!{_PLACEHOLDER})({_WORD})"
    rf"|[\w-]{{2,20}} ((?>(?:(?:, ?)?[\w-]{{1,30}}=(?:{_QUOTE}[^\"'\r\n]*+[\"']|[^\s\"'\\,=]++)){{2,}}))"
    rf"|(?:[\w-]{{2,20}}+[ \t]++)?{_OPAQUE}|([A-Za-z]{{20,}}+)"
)
_COOKIES = rf"([\w.-]{{1,100}}+=(?>(?:[^\r\n\"'\\\x1b]|(?<==)\\?\"[^\s\";]*+\"|{_INNER_QUOTE})+))"
_ARGUMENT = rf"{_QUOTED}|(?![-$])({_SHELL_WORD})"
_USER = r"[^\s:\"'\\]{0,100}+:"
_LOGIN = (
    rf"\"{_USER}(?!\$)([^\"\r\n]++)(?=\")|'{_USER}([^'\r\n]++)(?=')|(?:{_QUOTE})?{_USER}(?:{_ARGUMENT})"
    rf"|(?:{_QUOTE})?([\w-]{{16,200}}+):"
)
_TOKEN_AS_USER = r"(?=[\w%~+=-]{0,64}?(?:\d|[a-z][A-Z]))([\w%~+=-]{16,}+)(?=(?::(?:x-oauth-basic|x)?)?@)"
_BASE64_LINES = r"(?:(?:\s|\\+[nr]){0,16}[A-Za-z0-9+/=]{16,}){0,512}"
_ARMOUR = r"[A-Z0-9 ]{0,40}(?:PRIVATE KEY(?: BLOCK)?|SECRET KEY BLOCK|OpenVPN Static key V1) ?-{4,5}"
# Without its last line, it ends where the base64 does.
_PRIVATE_KEY = (
    rf"(-{{4,5}} ?BEGIN {_ARMOUR}(?:(?>(?s:(?!----).){{0,16384}})-{{4,5}} ?END {_ARMOUR}"
    rf"|(?:(?:\s|\\+[nr]){{1,4}}(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{{0,100}}){{0,4}}{_BASE64_LINES}))"
)
# A word may also begin right after an escape: \n in JSON text, %20 in a URL, or a terminal's colour.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\[m)|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
# Names of models and packages have such prefixes too, but no long stretch with digits or capitals.
_RANDOM = r"(?=[\w-]{0,24}?[A-Za-z0-9]{16})(?=[\w-]{0,64}?[A-Z0-9])[\w-]{20,}"
# Keys' prefixes, and what follows them.
_WELL_KNOWN = {
    "sk-": r"[\w-]{16,}",
    "sk_live_ sk_test_ rk_live_ rk_test_": r"\w{16,}",
    "AIza": r"[\w-]{30,}",
    "ya29. hvs. dp.st. dp.pt.": r"[\w.-]{20,}",
    "AKIA ASIA": r"[A-Z0-9]{16}\b",
    "ABSK ATATT bedrock-api-key- AGE-SECRET-KEY-1": r"[\w+/=-]{20,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}",
    "hf_ npm_ gsk_ r8_ fw_ xai- pplx- csk- sk_ whsec_ shpat_ shpss_ lin_api_ ntn_ sbp_": r"[A-Za-z0-9]{20,}[\w-]*",
    "nvapi- tvly- pcsk_ lsv2_ jina_ tgp_v1_ dop_v1_ dckr_pat_ sb_secret_ GOCSPX- PMAK- glsa_ xapp-": _RANDOM,
    "glpat- glrt- gldt- pypi-AgE": r"[\w-]{10,}",
    "xox": r"[a-z]-[\w-]{10,}",
    "dapi e2b_ fc-": r"[0-9a-f]{32,}",
    "SG.": r"[\w-]{16,32}\.[\w-]{16,}",
    "eyJ": r"[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
}
# A program, its flags, and what they take.
_FLAGS = (
    ("curl", "-u -U -su -sSu -Lu --user --proxy-user", _LOGIN),
    ("curl", "-b --cookie", rf"(?:{_QUOTE}{_COOKIES}|([\w.-]{{1,100}}+={_SHELL_WORD}))"),
    ("curl", "--oauth2-bearer", _ARGUMENT),
    ("mysql", "-p", rf"(?<=-p)(?:{_ARGUMENT})"),
    ("sshpass", "-p", rf"(?!\d{{1,5}}\s)(?:{_ARGUMENT})"),
    ("docker login", "-p", _ARGUMENT),
    ("redis-cli", "-a", _ARGUMENT),
)
_SECRET_FLAG = r"--(?:[a-z]{1,16}-){0,3}(?:(?:api|access|secret)-?key|token|secret|password|passphrase) +"
_ON_A_COMMAND_LINE = "a secret on a command line"

LOOKS = (
    *(
        Look(prefix.lower(), _START, f"({prefix.replace('.', '[.]')}{rest})", "a well-known kind of key")
        for prefixes, rest in _WELL_KNOWN.items()
        for prefix in prefixes.split()
    ),
    *(Look(hint, "", _PRIVATE_KEY, "a private key") for hint in ("-----begin ", "---- begin ")),
    Look("private-lines: ", r"Private-Lines: \d+\s+", rf"((?=\S){_BASE64_LINES}(?:\s+[\w+/]+=+)?)", "a private key"),
    *(Look(hint, names.ENDING + _IS, _ASSIGNED, NAMED) for hint in names.HINTS),
    *(Look(f"<{tag}>", r"<\w+>", r"(?!\$)([^\s<>]++)</", NAMED) for tag in ("password", "secret", "apikey")),
    # As curl shows a header, and as Python prints its name and value: (b'x-api-key', b'...').
    Look("api-key:", r"(?i:api-key):[ \t]*+", r"([\w+/=-]{16,})", NAMED),
    *(
        Look(f"{name}', ", r"[\w-]+', b?'", r"(?=[^'\\\r\n]*\d)([^'\\\r\n]{8,})(?='\))", NAMED)
        for name in ("api-key", "authorization", "cookie")
    ),
    Look("authorization", rf"(?i:authorization){_HEADER}", _AUTHORIZATION, "an Authorization header"),
    Look("bearer", r"(?i:bearer)[ \t]++(?=[\w.~+/=-]{16})", f"({_WORD})", "a bearer token"),
    Look("cookie", rf"(?i:cookie){_HEADER}", f"{_COOKIES}|{_OPAQUE}", "a cookie"),
    *(Look(hint, r"(?<=[?&])[\w-]+=", r"([^\s\"'&,;\\\x1b]+)", "a key in a URL") for hint in ("key=", "sig=")),
    *(
        Look(hint, r"[\w-]+=", r"([0-9a-f]{16,})", "a key in a URL")
        for hint in ("x-amz-signature=", "x-goog-signature=")
    ),
    Look("hooks.slack.com/services/", r"[\w.]+/\w+/\w+/\w+/", r"(\w{16,})", "a key in a URL"),
    Look("/api/webhooks/", r"/\w+/\w+/\d+/", r"([\w-]{32,})", "a key in a URL"),
    Look("://", r"://[^\s/:@\"\\]*+:", r"([^\s/\"\\]+)(?=@)", "a password in a URL"),
    Look("://", "://", _TOKEN_AS_USER, "a token in a URL"),
    *(Look(flag, r"\S+ +", _ARGUMENT, _ON_A_COMMAND_LINE) for flag in ("--api-key ", "--password ", "--token ")),
    Look("--", _SECRET_FLAG, _OPAQUE, _ON_A_COMMAND_LINE),
    Look("password ", r"password +", _OPAQUE, NAMED, program="machine"),
    *(
        Look(flag.lower(), rf"(?<=\s){flag}(?:[ \t=]++|(?<=\s-.))", value, _ON_A_COMMAND_LINE, program)
        for program, flags, value in _FLAGS
        for flag in flags.split()
    ),
)
