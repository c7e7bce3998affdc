"""Says what spoke for and against each of a mention's candidates."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch

from beam_xel.arrays import Floats
from beam_xel.linking.evidence import Evidence, EvidenceGatherer
from beam_xel.linking.network import INPUTS, LinkerNetwork, Scores
from beam_xel.tokens import Tokens

_WORDS_SHOWN = 3


@dataclass(frozen=True)
class Candidate:
    entity: str
    probability: float
    name: str | None  # the knowledge base's name that matched, as its look-up spells it
    reasons: dict[str, float]  # what each kind of evidence adds to the log odds against NIL
    words: list[str]  # those of the context that suit it best


Explanation = list[Candidate]  # the likeliest first


def explain(
    network: LinkerNetwork,
    evidence: Evidence,
    scores: Scores,
    chances: Floats,
    gatherer: EvidenceGatherer,
    tokens: Tokens,
) -> Iterator[Explanation]:
    """A reason's weight is how far the score falls when its inputs take their typical values."""
    whole, weights, start = network.joint(scores.inputs), {}, 0
    for reason, width in INPUTS.items():
        inputs, own = scores.inputs.clone(), slice(start, start := start + width)
        inputs[..., own] = network.typical[own]
        weights[reason] = (whole - network.joint(inputs)).tolist()
    parts, places = scores.word_parts.sort(descending=True)
    forms = evidence.context[:, None].expand_as(places).gather(-1, places)
    telling = torch.where(parts > 0, forms, -1)[..., : 3 * _WORDS_SHOWN].tolist()
    for at, rows in enumerate(evidence.entities.tolist()):
        candidates = [
            Candidate(
                gatherer.id_of(row),
                round(float(chances[at, slot]), 3),
                gatherer.name_of(int(evidence.names[at, slot])),
                {reason: round(own[at][slot], 2) for reason, own in weights.items()},
                [*dict.fromkeys(tokens.vocabulary[f] for f in telling[at][slot] if f >= 0)][
                    :_WORDS_SHOWN
                ],
            )
            for slot, row in enumerate(rows)
            if row >= 0
        ]
        yield sorted(candidates, key=lambda candidate: -candidate.probability)
