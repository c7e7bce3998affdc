"""How recognition and linking bear up as OCR errors are added."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from beam_xel.annotator import Annotator
from beam_xel.document import Document
from beam_xel.evaluation import scores
from beam_xel.evaluation.noise import damage_documents


class Point(NamedTuple):
    error_rate: float  # as measured
    ner_f1: float
    link_f1: float


def measure(annotator: Annotator, clean: Sequence[Document], error_rate: float, seed: int) -> Point:
    """End to end. The damage depends on the text and the seed alone, so models meet the same."""
    gold, measured = damage_documents(clean, error_rate, random.Random(seed))
    found = annotator.annotate(gold)
    links = scores.linking(gold, found, with_nil=False)
    return Point(measured, scores.recognition(gold, found).f1, links.f1)


def mean_curve(curves: Mapping[str, Sequence[Point]]) -> list[Point]:
    return [
        Point(*map(fmean, zip(*points, strict=True)))
        for points in zip(*curves.values(), strict=True)
    ]
