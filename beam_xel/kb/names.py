"""How names are spelt in the knowledge base's look-up tables. Part of its format."""

import re
from collections.abc import Sequence

from beam_xel.spelling import fold

# What a name is to an entity.
LABEL, ALIAS, SHORT_FORM, ANCHOR, ADDED = range(5)  # The last comes from a correction.

_WORD = re.compile(r"[^\W_]+")
_ABBREVIATIONS = dict.fromkeys(("saint", "sainte", "sankt", "sanct", "sint", "ste"), "st")
_ABBREVIATIONS["w"] = "w"  # An initial stays: George W. is not George V.
_QUALIFIER = re.compile(
    r",| \(|[ -](?:am|an|auf|bei|im|in|ob|upon|on|under|sur|sous|en|les|aan|na|nad)[ -]"
)
_EPITHET = re.compile(r",| \(| (?:of|the|le|la|der|den|Jr|Sr)\b")
_NUMERAL = re.compile(r"[ivx]+|\d+")

# Old spelling, and the letters that OCR confuses most: ſ and f, u and n, i and l.
_PAIRS = [
    pair.split(">") for pair in ("rn>m", "ph>f", "th>t", "dt>t", "tz>z", "ae>a", "oe>o", "ue>u")
]
_LETTERS = str.maketrans("fcqnl1jy0", "skkuiiiio", " ")
_DOUBLES = re.compile(r"(.)(?=\1)")
_ENDING = re.compile(r"(?<=\w{3})(?:[aeiou]+(?:[nmhjgrs]|m[au]|ga)?|s)\b")


def word_key(folded_word: str) -> str:
    # Fraktur Finnish and Swedish write w for v.
    return _ABBREVIATIONS.get(folded_word) or folded_word.replace("w", "v")


def key_words(name: str) -> list[str]:
    return [word_key(word) for word in _WORD.findall(fold(name))]


def name_key(name: str) -> str:
    """`Saint-Pétersbourg` and `ST. PETERSBOURG` have one key."""
    return " ".join(key_words(name))


def short_keys(name: str, entity_type: str | None) -> list[str]:
    """How papers shorten a name: `Frankfurt`; `Snellman`, `J. Snellman`, `Johan Snellman`."""
    if entity_type == "LOC":
        head, *qualifier = _QUALIFIER.split(name, maxsplit=1)
        return [name_key(head)] if qualifier else []
    if entity_type != "PER":
        return []
    head, *epithet = _EPITHET.split(name, maxsplit=1)
    words = key_words(head)
    keys = [" ".join(words)] if epithet else []
    if len(words) > 1 and not _NUMERAL.fullmatch(words[-1]):
        keys += [words[-1], f"{words[0][0]} {words[-1]}"]
        if len(words) > 2:
            keys.append(f"{words[0]} {words[-1]}")
    return keys


def direct_order(name: str) -> str:
    """A person as catalogues file them: `Canth, Minna, 1844-1897` gives `Minna Canth`."""
    filed = re.match(r"([^,(]+), *([^\W\d][^,(]*)", name)
    return f"{filed[2].strip()} {filed[1]}" if filed else name


def skeleton(key: str) -> str:
    """The key with look-alike letters merged: `konstantinopel` and `conftantiuopel` have one."""
    for pair, letter in _PAIRS:
        key = key.replace(pair, letter)
    return _DOUBLES.sub("", key.translate(_LETTERS))


def skeletons(keys: Sequence[str]) -> list[str]:
    """All in one pass, which is several times as fast."""
    return skeleton("\n".join(keys)).split("\n") if keys else []


def without_endings(key: str) -> str:
    """For names whose every word inflects: `vereinigten staaten` gives `vereinigt staat`."""
    return _ENDING.sub("", key)
