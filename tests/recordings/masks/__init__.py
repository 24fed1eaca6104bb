"""What varies between two runs of each real CLI, and what is its vendor's own. Every module has the same names:

trimmed(result)         before storing: the result without the vendor's prose and catalogues
PLACEHOLDERS            before storing: patterns in the result's JSON text, and what replaces each
settled(stored, spec)   before comparing: one order for what comes in no fixed order
LOOSE_KEYS              before comparing: keys that must be there, with the same type, but whose values are free

The two functions may change what they are given.
"""

from . import claude, codex, gemini

__all__ = ["claude", "codex", "gemini"]
