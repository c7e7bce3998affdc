"""The parts of a query. Each says what a record must hold, and where in its text it does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from beam_xel.document import Entity
from beam_xel.index.conditions import AllOf, Among, AnyOf, Condition, Near, Not, Phrase, Prefix
from beam_xel.index.fields import percent
from beam_xel.index.record import PRECISE_CONFIDENCE, Record, RecordMention
from beam_xel.index.snippets import FoldedText, Span
from beam_xel.index.stems import possible_stems, stems_of
from beam_xel.index.terms import terms_of, typed_key

# Far above any BM25 score, so that every link ranks above every match of the letters alone.
_LINK_SCORE = 1000.0


@dataclass(frozen=True)
class Links:
    """Which links a search follows."""

    least: float = PRECISE_CONFIDENCE
    spelled: bool = True  # whether a name is also looked for where it has no link

    def to(self, id: str, score: float = 0.0) -> Condition:
        if self.least == PRECISE_CONFIDENCE:
            return Among("entities", [id], score)
        return Among("confidences", [f"{id}|{n}" for n in range(percent(self.least), 101)], score)

    def spans(self, record: Record, id: str) -> list[Span]:
        return [
            (mention["start"], mention["end"])
            for mention in record["mentions"]
            if mention["entity"] == id and percent(mention["confidence"]) >= percent(self.least)
        ]


@dataclass(frozen=True)
class Reading:
    entity: Entity
    records: int  # that name it


@dataclass(frozen=True)
class Name:
    """Links to an entity, and below them its labels or the typed name, where left unlinked."""

    kind = "entity"
    typed: str
    readings: Sequence[Reading]  # the likeliest first
    links: Links

    @property
    def entity(self) -> Entity:
        return self.readings[0].entity

    @property
    def _terms(self) -> tuple[str, ...]:
        """An id asks for links alone."""
        return terms_of(self.typed) if self.links.spelled and self.typed != self.entity.id else ()

    @cached_property
    def _labels(self) -> set[str]:
        """In every language, and in the capitals of a heading."""
        labels = set(self.entity.labels.values())
        return labels | {label.upper() for label in labels}

    @cached_property
    def _label_keys(self) -> set[str]:
        return set(map(typed_key, self._labels))

    def condition(self) -> Condition:
        id, key = self.entity.id, typed_key(self.typed)
        linked = AllOf([self.links.to(id, _LINK_SCORE), Phrase("mentioned", [id])])
        if not self._terms:
            return linked
        # A doubtful link to the entity itself is no reason to drop a record.
        no_namesake = AnyOf([Not(Among("claimed", [key])), Among("doubted", [f"{id}|{key}"])])
        return AnyOf(
            [
                linked,
                AllOf([Phrase("folded", self._terms), no_namesake]),
                Among("unlinked", sorted(self._labels)),
                Among("doubted", [f"{id}|{label}" for label in sorted(self._label_keys)]),
            ]
        )

    def spans(self, record: Record, text: FoldedText) -> list[Span]:
        id = self.entity.id
        linked = self.links.spans(record, id)
        if not self._terms:
            return linked
        taken = [m for m in record["mentions"] if m["entity"] not in (None, id)]
        as_typed = [
            (start, end)
            for start, end in text.phrase_spans(self._terms)
            if not any(m["start"] <= start and end <= m["end"] for m in taken)
        ]
        as_label = [(m["start"], m["end"]) for m in record["mentions"] if self._has_label(m)]
        return list(dict.fromkeys(linked + as_typed + as_label))

    def _has_label(self, mention: RecordMention) -> bool:
        if not mention["entity"]:
            return " ".join(mention["surface"].split()) in self._labels
        if mention["entity"] != self.entity.id:
            return False
        return any(f" {key} " in f" {typed_key(mention['surface'])} " for key in self._label_keys)


@dataclass(frozen=True)
class Within:
    """A place, or any that lies in it today."""

    kind = "within"
    typed: str
    place: Name

    def condition(self) -> Condition:
        return Among("within", [self.place.entity.id])


@dataclass(frozen=True)
class Word:
    """The word as typed, and below it its inflections and old spellings."""

    kind = "word"
    typed: str

    def condition(self) -> Condition:
        term = typed_key(self.typed)
        return AnyOf([Phrase("folded", [term]), Among("stems", possible_stems(term))])

    def spans(self, record: Record, text: FoldedText) -> list[Span]:
        term = typed_key(self.typed)
        stems = stems_of([term, *text.terms], record["language"])
        return text.term_spans({term, *(t for t, stem in stems.items() if stem == stems[term])})


@dataclass(frozen=True)
class Exact:
    """A word or phrase in the very form typed."""

    kind = "exact"
    typed: str

    def condition(self) -> Condition:
        return Phrase("folded", terms_of(self.typed))

    def spans(self, record: Record, text: FoldedText) -> list[Span]:
        return text.phrase_spans(terms_of(self.typed))


@dataclass(frozen=True)
class NearWord:
    kind = "near"
    typed: str
    term: str
    edits: int

    def condition(self) -> Condition:
        return AnyOf([Phrase("folded", [self.term]), Near("folded", self.term, self.edits)])

    def spans(self, record: Record, text: FoldedText) -> list[Span]:
        near = process.extract_iter(
            self.term, text.terms, scorer=OSA.distance, score_cutoff=self.edits
        )
        return text.term_spans([term for term, _, _ in near])


@dataclass(frozen=True)
class WordStart:
    kind = "prefix"
    typed: str
    start: str

    def condition(self) -> Condition:
        return AnyOf([Phrase("folded", [self.start]), Prefix("folded", self.start)])

    def spans(self, record: Record, text: FoldedText) -> list[Span]:
        return text.term_spans([term for term in text.terms if term.startswith(self.start)])


Part = Name | Within | Word | Exact | NearWord | WordStart
