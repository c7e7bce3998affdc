"""Reads part of a person's name as the person who is named more fully in the same text."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence

from beam_xel.linking.inflection import word_forms
from beam_xel.linking.wording import PARTICLES, TITLES, WOMENS_TITLES, Name

_NO_NAMES = TITLES | PARTICLES
_SHORTEST_PART = 3


def resolve_people(
    names: Sequence[Name], texts: Sequence[int], words_of: Callable[[Name], list[str]]
) -> tuple[list[Name], list[bool]]:
    """`Smith` and `Mr. Smith` become the latest `John Smith`, or else the next.

    Also returns which lone words, tagged as something else, are a person's surname in their text.
    """
    fuller: dict[tuple[int, str], list[tuple[int, int, bool]]] = defaultdict(list)
    parts: dict[int, tuple[str, int, bool]] = {}
    for at, (name, text) in enumerate(zip(names, texts, strict=True)):
        if name.type != "PER":
            continue
        *lead, last = words = words_of(name)
        own = [word for word in lead if word not in _NO_NAMES]
        if name.language == "fr" and own[:1] == ["m"]:  # Monsieur
            del own[0]
        fullness, is_wife = bool(lead) + bool(own), words[0] in WOMENS_TITLES
        if not own:
            parts[at] = last, fullness, is_wife
        for word in (*own[-1:], *word_forms(last, name.language)) if lead else ():
            if len(word) >= _SHORTEST_PART:
                # Only a name without a title can be a given name alone.
                fuller[text, word].append((at, fullness if word not in own else 1, is_wife))
    resolved = list(names)
    for at, (last, fullness, is_wife) in parts.items():
        others = [
            (-own_fullness, other > at, abs(other - at), other)
            for form in word_forms(last, names[at].language)
            for other, own_fullness, wife in _around(fuller.get((texts[at], form), []), at)
            if own_fullness > fullness and wife == is_wife
        ]
        if others:
            resolved[at] = names[min(others)[-1]]
    are_surnames = [
        name.type != "PER" and (text, " ".join(words_of(name))) in fuller
        for name, text in zip(names, texts, strict=True)
    ]
    return resolved, are_surnames


def _around(entries: list[tuple[int, int, bool]], at: int) -> list[tuple[int, int, bool]]:
    """The nearest few, so that a register of one family takes time in proportion."""
    middle = bisect_left(entries, (at,))
    return entries[max(middle - 20, 0) : middle + 20]
