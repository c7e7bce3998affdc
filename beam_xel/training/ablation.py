"""What each step of the linker adds on the dev sets with mentions given, and what it costs."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import cast, get_args

import torch

from beam_xel.annotator import Annotator
from beam_xel.document import Document
from beam_xel.evaluation import scores
from beam_xel.evaluation.splits import REPORTED, read_splits
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.evidence import Evidence
from beam_xel.linking.network import LinkerNetwork, Scores
from beam_xel.model import Model
from beam_xel.training.cross_validation import cross_validate
from beam_xel.training.link_examples import ExampleMaker, Variation
from beam_xel.training.linked_text import is_typed, read_linked_text
from beam_xel.training.paper_linker import Step, train_paper_linker

Row = dict[str, float | str]


def ablate(model: Model, data: Path, kb: KnowledgeBase) -> dict[str, Row]:
    """The paper's steps are trained here, on the text that `model` learned from."""
    documents = [d for own in read_linked_text(data).values() for d in own if is_typed(d)]
    examples = list(ExampleMaker(kb)(documents, Variation(), random.Random(0)))
    steps: dict[str, Callable[[Evidence], Scores]] = {
        step if step == "prior" else f"+ {step}": train_paper_linker(examples, step)
        for step in get_args(Step)
    }
    steps["+ features, less coherence"] = model.linker.alone
    steps["+ features"] = model.linker
    sets, table = list(read_splits(data, REPORTED).values()), {}
    for name, network in steps.items():
        timed = _Timed(network)
        annotator = Annotator(replace(model, linker=cast(LinkerNetwork, timed)), kb)
        pairs = [(gold, annotator.annotate(gold, gold_mentions=True)) for gold in sets]
        words = sum(document.word_count for gold in sets for document in gold)
        table[name] = _row(pairs, kb) | {"Network, µs a word": f"{1e6 * timed.seconds / words:.2f}"}
    tuned = cross_validate(replace(model, links=()), data, kb, None, with_tagger=False)
    table["+ tuning"] = _row([(own.gold, own.tuned.given) for _, own in tuned], kb)
    return table


def _row(pairs: Sequence[tuple[list[Document], list[Document]]], kb: KnowledgeBase) -> Row:
    links = [scores.linking(gold, given, with_nil=False) for gold, given in pairs]
    return {
        "Right, of known entities": fmean(_right_of_known(*pair, kb) for pair in pairs),
        "Link precision": fmean(score.precision for score in links),
        "Link F1": fmean(score.f1 for score in links),
        "F1 with NIL": fmean(scores.linking(*pair, with_nil=True).f1 for pair in pairs),
    }


def _right_of_known(gold: list[Document], given: list[Document], kb: KnowledgeBase) -> float:
    links = ([m.entity for d in own for m in d.articles[0].mentions] for own in (gold, given))
    pairs = zip(*links, strict=True)
    return fmean(own == answer for own, answer in pairs if own and kb.row_of(own) is not None)


class _Timed(torch.nn.Module):
    def __init__(self, network: Callable[[Evidence], Scores]) -> None:
        super().__init__()
        self._network, self.seconds = network, 0.0

    def forward(self, evidence: Evidence) -> Scores:
        start = time.process_time()
        result = self._network(evidence)
        self.seconds += time.process_time() - start
        return result
