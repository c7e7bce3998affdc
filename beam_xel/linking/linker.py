"""Gives each mention its entity, or NIL, with a confidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from beam_xel.arrays import Floats
from beam_xel.kb.overlay import RIVAL_POPULARITY
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.evidence import Evidence, EvidenceGatherer
from beam_xel.linking.explanation import Explanation, explain
from beam_xel.linking.memory import Link
from beam_xel.linking.network import LinkerNetwork
from beam_xel.linking.setting import Setting
from beam_xel.tagging.labels import Spans
from beam_xel.tokens import Tokens
from beam_xel.vectors.lexicon import Lexicon

# A wrong link misleads more than a missing one, so a doubtful link becomes NIL.
LEAST_CONFIDENCE = 0.35
_CASE_ODDS = 8


class Links(NamedTuple):
    """One item for each span."""

    entities: list[str | None]
    confidence: Floats
    explanations: list[Explanation]  # if asked for


class Linker:
    def __init__(
        self,
        network: LinkerNetwork,
        lexicon: Lexicon,
        kb: KnowledgeBase,
        remembered: Sequence[Link] = (),
    ) -> None:
        self.least_confidence = LEAST_CONFIDENCE
        self._network = network
        self._gather = EvidenceGatherer(kb, lexicon)
        self._gather.remember(remembered)

    @torch.inference_mode()
    def link(
        self,
        texts: Sequence[str],
        settings: Sequence[Setting],
        tokens: Tokens,
        spans: Spans,
        explained: bool = False,
    ) -> Links:
        links = Links([None] * len(spans), spans.confidence.copy(), [[]] * (len(spans) * explained))
        if not len(spans):
            return links
        evidence = self._gather(texts, settings, tokens, spans)
        if not len(mentions := evidence.mentions.numpy()):
            return links
        scores = self._network(evidence)
        chances = scores.joint.exp().numpy()
        self._follow_corrections(chances, evidence)
        # The tagger can't see that a word is a case of a known name, which raises the odds.
        named = spans.confidence[mentions, None]
        raised = np.where(evidence.is_case.numpy(), _CASE_ODDS, 1)
        chances[:, :-1] *= named * raised / (named * raised + 1 - named)
        chances[:, -1:] *= named
        best = np.arange(len(mentions)), chances[:, :-1].argmax(1)
        rows = evidence.entities.numpy()[best]
        sure = (chances[best] >= self.least_confidence) & (rows >= 0)
        links.confidence[mentions] = np.where(sure, chances[best], chances[:, -1])
        ids = {row: self._gather.id_of(row) for row in set(rows[sure].tolist())}
        for at, row in zip(mentions[sure].tolist(), rows[sure].tolist(), strict=True):
            links.entities[at] = ids[row]
        if explained:
            reasons = explain(self._network, evidence, scores, chances, self._gather, tokens)
            for at, own in zip(mentions.tolist(), reasons, strict=True):
                links.explanations[at] = own
        return links

    def _follow_corrections(self, chances: Floats, evidence: Evidence) -> None:
        """Candidates that a correction vouches for share what NIL and obscure namesakes had."""
        own = np.flatnonzero(evidence.vouched.any(1).numpy())
        vouched, theirs = evidence.vouched.numpy()[own], chances[own, :-1]
        popularity = self._gather.facts_of(evidence.entities.numpy()[own])["popularity"]
        rivals = theirs * (~vouched & (popularity >= RIVAL_POPULARITY))
        shares = (theirs + 1e-12) * vouched
        shares /= shares.sum(1, keepdims=True)
        chances[own, :-1] = rivals + shares * (1 - rivals.sum(1, keepdims=True))
        chances[own, -1] = 0
