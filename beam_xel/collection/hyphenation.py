"""Joins the words that the printer broke at the end of a line."""

import re
from collections.abc import Sequence

from beam_xel.document import Article, Document
from beam_xel.language import detect_languages

HYPHENS = "-‐‑¬⸗=\N{SOFT HYPHEN}"
_DASHES = ("—", "–", "--")
# After a hyphen these shorten a compound, as in `Stock- und Wurzelholz`. None ends another word.
_CONJUNCTIONS = frozenset(
    {"und", "u.", "oder", "sowie", "bzw.", "resp.", "och", "eller", "og", "sekä", "või", "ehk"}
)
# These do end words: `opetta-ja`, `Frau-en`, `thous-and`. For each, the languages in which it is
# a conjunction, with the ends of the stems that it can't be the last syllable of there.
_CONSONANT = "[^aeiouyëij]"
# `-ja` makes a noun of a verb, and nearly all verbs whose stem ends in `a` have `t` or a vowel
# before it. Left out are the common others, and compounds of `raja`, `paja` and `maja`.
_FINNISH_NOUN = (
    r"\w{2}[^aeiouyt]a(?<!laula|maksa|tappa|kai[vw]a|jatka|[vw]aina|pihla|uuhka)(?<!jaka|huna)"
    r"(?<!aja)(?<![aeiouyäöns][rpm]a)|rauta|sota|kunta|\w(aal|[aeou]r)i"
)
_DOUBTFUL_CONJUNCTIONS: dict[str, dict[str, str]] = {
    "ja": {"fi": rf"[yäös]|uu|^maa|\w{{3}}n|{_FINNISH_NOUN}", "et": r"öö|^maa|\w{3}s"},
    "tai": {"fi": "[^ns]"},
    "ning": {"et": "."},
    "en": {"nl": _CONSONANT},
    "of": {"nl": _CONSONANT},
    "in": {"sl": _CONSONANT},
    "and": {},
    "or": {},
}
_CONTEXT = 40  # pieces on either side, to tell the language by
_NOT_LETTERS = re.compile(r"\W+")


def rejoin(head: str, tail: str, whole: str | None, is_near: bool) -> tuple[str, str] | None:
    """The two pieces as they stand in the joined word; None if they are no halves of one.

    `whole` is None unless the file marks `head` as a first half, and is then the whole word
    where the file gives it. `is_near` tells that `tail` is in the same block, or marked too.
    """
    stem = head.rstrip(HYPHENS)
    if head.endswith(_DASHES):
        return None
    if whole is None and not (stem[-1:].isalnum() or _ends_in_accent(stem)):
        return None
    if not tail[0].islower() and (not is_near or (whole is None and head[-1] == "=")):
        return None
    if whole is None and not tail[0].isalnum():
        return None

    if whole and whole not in stem + tail and whole.endswith(tail) and len(whole) > len(tail):
        stem = whole.removesuffix(tail)  # `Zuk-ker` is `Zucker`
    elif whole and whole == stem:  # the first half holds the whole word
        return (stem, "") if tail == whole else (stem.removesuffix(tail), tail)
    elif whole and whole == tail and whole.startswith(stem):
        tail = whole.removeprefix(stem)
    # The hyphen belongs to the word in `Saint-Denis` and `1870-71`.
    is_compound = (tail[:1].isupper() and not (stem + tail).isupper()) or stem[-1:].isdigit()
    return stem + "-" if is_compound and not stem.endswith("-") else stem, tail


def shortens_compound(pieces: Sequence[str], place: int) -> bool:
    """Whether the hyphen after this piece stands for the end of a later word, and so stays."""
    following = pieces[place + 1].partition(" ")[0]
    if following not in _DOUBTFUL_CONJUNCTIONS:
        return following in _CONJUNCTIONS
    stem = pieces[place].rstrip(HYPHENS).rpartition(" ")[2].lower()
    later = " ".join(pieces[place + 1 : place + 3]).split()[1:2]
    if stem[-1:].isdigit() or any(re.search(r"\w-\w", word) for word in later):
        return True  # `pre- and post-war`
    ends = _DOUBTFUL_CONJUNCTIONS[following]
    languages = [language for language, end in ends.items() if re.search(f"({end})$", stem)]
    if not languages:
        return False
    context = " ".join(pieces[max(place - _CONTEXT, 0) : place + _CONTEXT])
    return detect_languages(Document("", "", (Article("", context),)))[0] in languages


def is_half_of(whole: str, tail: str) -> bool:
    """Whether `tail` ends the word `whole`, whatever punctuation clings to either."""
    letters = _NOT_LETTERS.sub("", tail)
    return bool(letters) and _NOT_LETTERS.sub("", whole).endswith(letters)


def _ends_in_accent(stem: str) -> bool:
    return "\u0300" <= stem[-1:] <= "\u036f"
