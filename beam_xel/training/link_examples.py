"""Turns linked text into the linker's examples: evidence, with each mention's right answers."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
import torch
from numpy.typing import NDArray

from beam_xel.arrays import Integers
from beam_xel.document import Article, Document, Mention
from beam_xel.evaluation.noise import damage_article
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.evidence import Evidence, EvidenceGatherer
from beam_xel.linking.memory import Link
from beam_xel.linking.setting import Setting, locate, on_globe, year_of
from beam_xel.tagging.labels import given_spans
from beam_xel.tagging.tagger import Tagger
from beam_xel.tokens import tokenize
from beam_xel.training.pieces import cut_at_mentions
from beam_xel.vectors.lexicon import open_lexicon

_SAME_TOWN_KM = 10
# The tagger has seen this text. Pushed, it makes the kind of mistakes that it makes on new text.
_EAGERNESS = 3.0
_PLAIN_PRIOR = 9.5  # That of a whole, exact name of a place in some 60 Wikipedias.
_MENTIONS_A_BATCH = 200


@dataclass(frozen=True)
class Examples:
    evidence: Evidence
    right: torch.Tensor  # mentions x candidates; a mention with none right is NIL
    weights: torch.Tensor
    teaches_nil: bool = True  # Made-up text tells nothing of how often a name is unknown.


@dataclass(frozen=True)
class Variation:
    """How one round of examples differs from the text as annotated."""

    noise: float = 0.0
    tagger: Tagger | None = None  # Its mentions stand in for the annotated ones.
    hides_setting: bool = False  # Some texts lose their date or place.
    remembered: Sequence[Link] = ()  # from the same documents, in the same order
    unseen: bool = False  # The remembered links are from other documents.


def _stem(surface: str) -> str:
    """Enough of its last word to tell that two mentions have one name, whatever their case."""
    return surface.rpartition(" ")[2][:5].lower()


class ExampleMaker:
    def __init__(self, kb: KnowledgeBase, reference: KnowledgeBase | None = None) -> None:
        """Gold links are `reference`'s ids; `kb` may know the same towns under others."""
        self._gather = EvidenceGatherer(kb, open_lexicon(kb.space))
        self._kb, self._reference = kb, reference or kb

    def __call__(
        self, documents: Sequence[Document], variation: Variation, rng: random.Random
    ) -> Iterator[Examples]:
        self._gather.remember(variation.remembered)
        pieces = [
            (
                damage_article(piece, variation.noise, rng),
                self._setting(document, piece, number, variation, rng),
            )
            for number, document in enumerate(documents)
            for article in document.articles
            for piece in cut_at_mentions(article, rng)
        ]
        rng.shuffle(pieces)
        counts = Counter(_stem(p.text[m.start : m.end]) for p, _ in pieces for m in p.mentions)
        ends = np.cumsum([len(piece.mentions) for piece, _ in pieces]) // _MENTIONS_A_BATCH
        for _, batch in groupby(zip(ends, pieces, strict=True), itemgetter(0)):
            articles, settings = zip(*(piece for _, piece in batch), strict=True)
            if examples := self._examples(articles, settings, variation, counts):
                yield examples

    def _setting(
        self,
        document: Document,
        article: Article,
        number: int,
        variation: Variation,
        rng: random.Random,
    ) -> Setting:
        undated, unplaced = (
            variation.hides_setting and rng.random() < share for share in (0.25, 0.6)
        )
        return Setting(
            article.language,
            None if undated else year_of(document.date),
            None if unplaced else locate(document.place, self._reference),
            None if variation.unseen else number,
        )

    def _examples(
        self,
        articles: Sequence[Article],
        settings: Sequence[Setting],
        variation: Variation,
        counts: Counter[str],
    ) -> Examples | None:
        texts = [article.text for article in articles]
        tokens, tagger = tokenize(texts), variation.tagger
        spans = tagger.tag(texts, tokens, _EAGERNESS) if tagger else given_spans(tokens, articles)
        if not len(spans) or not len(
            (evidence := self._gather(texts, settings, tokens, spans)).mentions
        ):
            return None
        places, entities = spans.in_texts(tokens), evidence.entities.numpy()
        right, weights = np.zeros(entities.shape, bool), np.ones(len(entities), np.float32)
        for at, (text, start, end) in enumerate(places[at] for at in evidence.mentions.tolist()):
            gold = next(
                (m for m in articles[text].mentions if m.start < end and start < m.end), None
            )
            if gold and gold.entity:
                right[at] = self._is_answer(gold.entity, entities[at])
            # A few names make up much of the data, and would teach little but themselves. The
            # weight must not depend on the answer, or a frequent name would seem likelier NIL.
            weights[at] = (12 / max(counts[_stem(texts[text][start:end])], 12)) ** 0.5
            if gold and not gold.confidence:  # The file doesn't say what this name links to.
                weights[at] = 0
            elif gold and not variation.remembered:
                weights[at] *= self._follow_our_convention(gold, evidence, at, right[at])
        return Examples(evidence, torch.from_numpy(right), torch.from_numpy(weights))

    def _follow_our_convention(
        self, gold: Mention, evidence: Evidence, at: int, right: NDArray[np.bool_]
    ) -> bool:
        """Untuned, a well-known place's name stands for it, though annotators link "Russia" to
        the empire of the day or leave it unlinked. Mends `right`, or says that it can't.
        """
        if (right & evidence.is_state[at].numpy()).any():
            right[:] = (evidence.entities[at] == evidence.plain[at]).numpy()
        is_plain = gold.type == "LOC" and evidence.priors[at].max() > _PLAIN_PRIOR
        return bool(right.any() or not is_plain)

    def _is_answer(self, answer: str, rows: Integers) -> NDArray[np.bool_]:
        is_it = np.array([row >= 0 and self._gather.id_of(row) == answer for row in rows.tolist()])
        known = self._kb.row_of(answer) is None and self._reference.entity(answer)
        if not (known and known.coordinates):
            return is_it
        facts = self._gather.facts_of(rows)
        town = on_globe(*np.array(known.coordinates))
        apart = np.linalg.norm(on_globe(facts["latitude"], facts["longitude"]) - town, axis=1)
        return apart < _SAME_TOWN_KM
