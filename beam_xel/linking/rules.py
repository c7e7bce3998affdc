"""What a library's `always` and `never` corrections mean for a mention, in any of its forms."""

from collections.abc import Iterator

import numpy as np

from beam_xel.kb.names import name_key
from beam_xel.kb.pack import KnowledgeBase, PackFiles
from beam_xel.linking.inflection import word_forms
from beam_xel.linking.wording import TITLES, Name, name_parts, name_words


def forbidden_links(name: Name, kb: KnowledgeBase) -> Iterator[tuple[int, int, int]]:
    """Each range of a name's words that a correction keeps from an entity, with the entity's row.

    `Churchill` may be forbidden, and `Winston Churchill` still linked.
    """
    words = name_words(name, kb)
    for row in kb.overlay.forbidden.get(name_key(name.surface), ()):
        yield 0, len(words), row
    for first, stop, lead, skips in name_parts(words, name.type):
        for last in () if skips else word_forms(words[stop - 1], name.language):
            for row in kb.overlay.forbidden.get(lead + last, ()):
                yield first, stop, row


def forbidden_rows(name: Name, kb: KnowledgeBase) -> set[int]:
    """The entities kept from any part of a name, or from a name that it may be misread for."""
    overlay = kb.overlay
    if not overlay.forbidden:
        return set()
    rows = {row for _, _, row in forbidden_links(name, kb)}
    if (key := " ".join(name_words(name, kb))) not in kb.names:
        for _, number, _ in overlay.names_near([key]):
            rows.update(overlay.forbidden.get(overlay.keys[number], ()))
    return rows


def only_rows(name: Name, kb: KnowledgeBase) -> set[int]:
    """The only entities that `always` leaves a name; none if no such rule is about it.

    An ending and a person's titles don't count, unless they make another known name.
    """
    exclusive = kb.overlay.exclusive
    words = name_words(name, kb) if exclusive else []
    for first, word in enumerate(words):
        forms = word_forms(words[-1], name.language)
        written, *bases = (" ".join([*words[first:-1], form]) for form in forms)
        if written in kb.names:
            return set(exclusive.get(written, ()))
        if ruled := [base for base in bases if base in exclusive]:
            # A guessed base form may be chance, so the other guesses keep their entities.
            # The name's own namesakes don't come back that way: Pariisissa, Pariis.
            others = _bearers(bases, kb) - _bearers(ruled, kb.pack)
            return others | _bearers(ruled, kb)
        if name.type != "PER" or word not in TITLES:
            break
    return set()


def _bearers(keys: list[str], source: KnowledgeBase | PackFiles) -> set[int]:
    """A pack's are those before any correction."""
    numbers = [number for number in map(source.names.get, keys) if number is not None]
    return set(source.uses_of(np.array(numbers, np.intp))[0]["entity"].tolist())
