"""Counts how a model's annotated files link in general, whatever the name."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from beam_xel.document import MentionType
from beam_xel.kb.pack import KnowledgeBase

# Keys are a heading, with the kind, entity or country that is counted under it.
_Counts = Counter[tuple[str, object]]


@dataclass(frozen=True)
class Rates:
    """Each adds a little to its divisor, so that a few links prove little."""

    all_documents: _Counts
    left_out: _Counts

    def links_to(self, row: int) -> int:
        return self._count("entity", row)

    def nil_rate(self, kind: str) -> float:
        return self._count("nil", kind) / (self._count("names", kind) + 2)

    def share_in(self, country: int) -> float:
        """Of the linked places."""
        return self._count("places in", country) / (self._count("places") + 5)

    def state_rate(self) -> float:
        """How often a country's name is linked to the state of the day, where it had one."""
        return self._count("states") / (self._count("countries") + 2)

    def _count(self, heading: str, what: object = None) -> int:
        return self.all_documents[heading, what] - self.left_out[heading, what]


class Habits:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._all_documents: _Counts = Counter()
        self._by_document: dict[int | None, _Counts] = defaultdict(Counter)

    def note(
        self, document: int, type: MentionType, tag: str | None, answer: int, state: int | None
    ) -> None:
        """`answer` is a row, or negative for NIL. `state` is the name's state of the day."""
        kind = tag or type
        keys: list[tuple[str, object]] = [("names", kind)]
        keys.append(("nil", kind) if answer < 0 else ("entity", answer))
        if 0 <= answer < len(self._kb) and type == "LOC":
            country = int(self._kb.facts.take(np.array([answer]))["country"][0])
            keys += [("places", None), ("places in", answer if country < 0 else country)]
        if state is not None:
            keys.append(("countries", None))
        if state == answer:
            keys.append(("states", None))
        self._all_documents.update(keys)
        self._by_document[document].update(keys)

    def without(self, document: int | None) -> Rates:
        """In training, a document must not count its own answers."""
        return Rates(self._all_documents, self._by_document[document])
