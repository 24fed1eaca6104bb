"""Likeness of texts by the words that they share, which is enough for a retrieval test to mean something."""

import math
import re
from collections import Counter
from hashlib import shake_128

# Chinese and Japanese are written without spaces, so each character is a word. It is slow to compile, so that waits.
_WORD = r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+"
_PLACES_PER_WORD = 16


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(_WORD, text.casefold()) or [text])


def embed(text: str, dimensions: int) -> list[float]:
    """A unit vector. Each word pushes a few places up or down, picked by its hash."""
    vector = [0.0] * dimensions
    for word, count in _words(text).items():
        bits = shake_128(word.encode(errors="replace")).digest(4 * _PLACES_PER_WORD)
        for start in range(0, len(bits), 4):
            push = (bits[start] - 127.5) * math.sqrt(count)
            vector[int.from_bytes(bits[start + 1 : start + 4]) % dimensions] += push
    length = math.hypot(*vector)
    return [value / length for value in vector] if length else [1.0, *vector[1:]]


def overlaps(query: str, documents: list[str]) -> list[float]:
    """For each document, the cosine of its set of words and the query's."""
    wanted = set(_words(query))
    found = (set(_words(document)) for document in documents)
    return [round(len(wanted & words) / math.sqrt(len(wanted) * len(words)), 6) for words in found]
