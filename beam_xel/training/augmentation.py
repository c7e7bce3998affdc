"""Makes each epoch's text new: other names, capitals, old spelling and OCR damage."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from beam_xel.document import Article, EntityType
from beam_xel.evaluation.columns import Passage, as_article
from beam_xel.evaluation.noise import damage_article
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.inflection import INFLECTING
from beam_xel.training.corpora import MODERN, NEWSPAPER, WIKIANN, Corpus

_WITHOUT_NEWSPAPERS = {"et", "hr", "sl", "pt", "es"}
_KNOWN_NAMES = 60_000
_PASSAGES_A_TEXT = 4
_OLD_SPELLINGS = {
    **dict.fromkeys(("fi", "sv", "et"), (("v", "w"), ("V", "W"))),
    **dict.fromkeys(
        ("de", "en", "fr", "nl"), (("st", "ft"), ("sc", "fc"), ("se", "fe"), ("si", "fi"))
    ),
}


class Augmenter:
    def __init__(self, corpora: Sequence[Corpus], kb: KnowledgeBase, gentle: bool = False) -> None:
        """`gentle` suits a tagger that understands sentences: it swaps no names."""
        self._corpora, self._rng = corpora, random.Random()
        self._swap_rate = 0 if gentle else 0.4
        self._annotated: dict[tuple[str, EntityType], list[str]] = defaultdict(list)
        for corpus in corpora:
            for passage in corpus.passages if corpus.convention in (NEWSPAPER, MODERN) else ():
                for text, entity_type in passage:
                    if entity_type:
                        self._annotated[corpus.language, entity_type].append(text)
        known = filter(
            None, (kb.entity(kb.id_of(row)) for row in range(min(len(kb), _KNOWN_NAMES)))
        )
        self._known = defaultdict(list)
        for entity in known:
            self._known[entity.type].append(entity)

    def epoch(self, number: int) -> list[tuple[Article, int]]:
        """Texts of a few passages, each with its convention."""
        return [text for corpus in self._corpora for text in self._texts(corpus, number)]

    def _texts(self, corpus: Corpus, epoch: int) -> Iterator[tuple[Article, int]]:
        rng = self._rng
        rng.seed(f"{corpus.name} {epoch}")
        count = len(corpus.passages) * corpus.share / _PASSAGES_A_TEXT
        starts = range(rng.randrange(_PASSAGES_A_TEXT), len(corpus.passages), _PASSAGES_A_TEXT)
        for start in islice(cycle(rng.sample(starts, len(starts))), round(count)):
            passages = corpus.passages[start : start + _PASSAGES_A_TEXT]
            spelling = _OLD_SPELLINGS.get(corpus.language, ()) if rng.random() < 0.15 else ()
            pieces: Passage = []
            for passage in passages:
                for piece, entity_type in self._vary(passage, corpus):
                    for new, old in spelling:
                        piece = piece.replace(new, old)
                    pieces.append((piece, entity_type))
                breaks = corpus.convention == WIKIANN or rng.random() < 0.25
                pieces.append(("\n" if breaks else " ", None))
            # Written text has to stand in for real OCR, and gets more damage.
            is_written = corpus.name.startswith("written")
            rate = rng.choice((0.01 * is_written, 0.03 * is_written, 0.005, 0.015, 0.03, 0.07))
            article = damage_article(as_article(pieces), rate, rng)
            # Some languages have little text of the first convention, and must work under it.
            borrowed = corpus.language in _WITHOUT_NEWSPAPERS and rng.random() < 0.3
            borrowed &= corpus.convention == MODERN
            yield article, NEWSPAPER if borrowed else corpus.convention

    def _vary(self, passage: Passage, corpus: Corpus) -> Passage:
        rng = self._rng
        varied = [
            (
                self._swap(text, kind, corpus.language)
                if kind and rng.random() < self._swap_rate
                else text,
                kind,
            )
            for text, kind in passage
        ]
        chance = rng.random()
        if chance < 0.03:  # A headline.
            return [(text.upper(), kind) for text, kind in varied]
        if chance < 0.08:  # Names in small capitals.
            return [(text.upper() if kind else text, kind) for text, kind in varied]
        # Nouns with Capitals, as old Printers set them.
        if chance < 0.16 and corpus.language != "de":
            return [(text if kind else self._capitalise(text), kind) for text, kind in varied]
        return varied

    def _swap(self, name: str, entity_type: EntityType, language: str) -> str:
        rng = self._rng
        annotated = self._annotated.get((language, entity_type))
        if annotated and (language in INFLECTING or rng.random() < 0.25):
            other = rng.choice(annotated)
        elif known := self._known[entity_type]:
            other = known[int(len(known) * rng.random() ** 2)].label(language).split(",")[0]
        else:
            return name
        if entity_type == "PER":  # Mostly keep the titles and initials.
            lead = name.split()[:-1] if rng.random() < 0.85 else []
            return " ".join([*lead, *other.split()[-1:]])
        # The context of a street or a building seldom suits a town.
        return name if entity_type == "LOC" and " " in name else other

    def _capitalise(self, text: str) -> str:
        words = text.split(" ")
        return " ".join(
            w.capitalize() if len(w) > 3 and self._rng.random() < 0.35 else w for w in words
        )
