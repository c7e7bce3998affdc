"""Pairs predicted spans with gold ones as the HIPE scorer does, and counts the outcomes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

# Start, end, and labels: a type or a link. A prediction is right if any of its labels is.
Span = tuple[int, int, tuple[str, ...]]
Outcome = Literal["exact", "overlapping", "wrong", "spurious", "missed"]


@dataclass(frozen=True)
class Score:
    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)


class Pairing:
    """The outcomes in several texts. Each counts for its gold label, if it has one."""

    def __init__(self, gold: Iterable[Sequence[Span]], predicted: Iterable[Sequence[Span]]) -> None:
        self._counts: Counter[tuple[str, Outcome]] = Counter()
        for own, other in zip(gold, predicted, strict=True):
            self._counts.update(_outcomes(sorted(own), sorted(other)))

    @property
    def labels(self) -> list[str]:
        return sorted({label for label, _ in self._counts})

    def score(self, strict: bool, label: str | None = None) -> Score:
        """Strict needs the very span; fuzzy takes an overlap."""
        counts: Counter[Outcome] = Counter()
        for (own, outcome), count in self._counts.items():
            if label in (None, own):
                counts[outcome] += count
        paired = counts["exact"] + counts["overlapping"] + counts["wrong"]
        correct = counts["exact"] + (0 if strict else counts["overlapping"])
        return Score(correct, paired + counts["spurious"], paired + counts["missed"])


def _outcomes(gold: list[Span], predicted: list[Span]) -> Iterator[tuple[str, Outcome]]:
    by_place = {span[:2]: at for at, span in enumerate(gold)}
    unpaired, first = set(range(len(gold))), 0
    for start, end, labels in predicted:
        while first < len(gold) and (gold[first][1] <= start or first not in unpaired):
            first += 1
        partner = by_place.get((start, end))
        is_exact, at = partner is not None, first
        while partner is None and at < len(gold) and gold[at][0] < end:
            if at in unpaired and start < gold[at][1]:
                partner = at
            at += 1
        if partner is None:
            yield labels[0], "spurious"
            continue
        unpaired.discard(partner)
        label = gold[partner][2][0]
        yield label, "wrong" if label not in labels else "exact" if is_exact else "overlapping"
    for at in unpaired:
        yield gold[at][2][0], "missed"
