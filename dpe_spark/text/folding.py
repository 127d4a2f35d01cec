"""Compare names whatever their case, accents and punctuation."""

import re
import unicodedata

# Letters that Unicode does not take apart, and marks that join a word.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"}
    | dict.fromkeys("'’‘ʼʻ\u00ad", "")
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
)
_BETWEEN_WORDS = re.compile(r"[\s.,\-‐‑–]+")


def fold(name: str) -> str:
    """`Seán  O’Neill-Ødegaard` becomes `sean oneill odegaard`."""
    if name.isascii() and name.replace(" ", "").isalpha():
        return " ".join(name.lower().split())
    plain = unicodedata.normalize("NFKD", name).casefold().translate(_PLAIN)
    return _BETWEEN_WORDS.sub(" ", plain).strip()
