"""Scores tuning on the dev sets, with no document judged by a model that was tuned on it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from beam_xel.annotator import Annotator
from beam_xel.document import Document
from beam_xel.evaluation.lookup import look_up
from beam_xel.evaluation.measures import Predictions, predict
from beam_xel.evaluation.splits import REPORTED, TRAINING, VALIDATION, read_splits
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.model import Model
from beam_xel.progress import progress_bar
from beam_xel.tagging.tagger import Encode
from beam_xel.training.tuning import hold_out, remembering, tune_links, tune_model

FOLDS = 3


class Outcome(NamedTuple):
    gold: list[Document]
    tuned: Predictions
    looked_up: list[Document]  # by the baseline, from the same training text


def cross_validate(
    model: Model, data: Path, kb: KnowledgeBase, encoder: Encode | None, with_tagger: bool = True
) -> Iterator[tuple[str, Outcome]]:
    for name, language, split in progress_bar(REPORTED, unit="set"):
        outcome = Outcome([], Predictions([], [], []), [])
        for training, judged in _folds(data, name, language, split):
            learned, held_out = hold_out(training)
            if with_tagger:
                tuned = tune_model(model, learned, held_out, kb, encoder)
            else:
                tuned = tune_links(model, learned, held_out, kb)
            tuned = remembering(tuned, held_out)
            predictions = predict(Annotator(tuned, kb, None, encoder), judged)
            for whole, part in zip(outcome.tuned, predictions, strict=True):
                whole.extend(part)  # type: ignore[attr-defined]
            outcome.gold.extend(judged)
            outcome.looked_up.extend(look_up(judged, training, kb))
        yield f"{name} {language}", outcome


def _folds(
    data: Path, name: str, language: str, split: str
) -> Iterator[tuple[list[Document], list[Document]]]:
    """The set's other files teach. If it has no train split, so do the other folds of dev."""
    others = [own for own in (*TRAINING, *VALIDATION) if own[:2] == (name, language)]
    training = [d for own in others for part in read_splits(data, (own,)).values() for d in part]
    (dev,) = read_splits(data, ((name, language, split),)).values()
    if any(own[2] == "train" for own in others):
        yield training, dev
        return
    for fold in range(FOLDS):
        rest = [document for at, document in enumerate(dev) if at % FOLDS != fold]
        yield training + rest, dev[fold::FOLDS]
