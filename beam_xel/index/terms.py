"""Cuts text into the terms that both engines index, so that they match exactly alike."""

import re

from beam_xel.spelling import fold

# \w lacks the spacing vowel signs of the Indic scripts, which belong to their words.
_LETTER = re.compile(r"[^\W_]|[\u0900-\u0963\u0966-\u0dff]")


class _Blanks(dict[int, str]):
    """A table for `str.translate` that folds a character, or blanks it if it parts words."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = "".join(c if _LETTER.match(c) else " " for c in fold(chr(code)))
        return folded


_BLANKS = _Blanks()


def blanked(text: str) -> str:
    """The folded text with only spaces between its terms."""
    return text.translate(_BLANKS)


def terms_of(text: str) -> tuple[str, ...]:
    return tuple(blanked(text).split())


def typed_key(name: str) -> str:
    """What all ways to type a name have in common: `États-Unis` gives `etats unis`."""
    return " ".join(terms_of(name))
