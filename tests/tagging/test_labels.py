from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from beam_xel.tagging.labels import BASIC_KINDS, Spans, decode_spans, encode_labels, label_count

LABELS = label_count(BASIC_KINDS)


def spans_of(rows):
    firsts, stops, types = np.array(rows, np.intp).reshape(-1, 3).T
    return Spans(firsts, stops, types, np.ones(len(rows), np.float32))


def rows_of(spans):
    return list(zip(spans.firsts.tolist(), spans.stops.tolist(), spans.types.tolist(), strict=True))


def all_span_lists(start, size):
    if start == size:
        yield []
        return
    yield from all_span_lists(start + 1, size)
    for stop, kind in product(range(start + 1, size + 1), range(3)):
        for rest in all_span_lists(stop, size):
            yield [(start, stop, kind), *rest]


@given(st.integers(0, 10_000), st.integers(1, 4))
def test_decoding_agrees_with_brute_force(seed, size):
    scores = np.log(np.random.default_rng(seed).dirichlet(np.ones(LABELS), size)).astype("f4")
    best = max(
        all_span_lists(0, size),
        key=lambda rows: scores[np.arange(size), encode_labels(spans_of(rows), size)].sum(),
    )
    assert rows_of(decode_spans(scores, np.zeros(size, np.intp))) == best


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 6), st.integers(0, 2)), max_size=8))
def test_sure_labels_decode_to_their_spans(steps):
    rows, size = [], 0
    for gap, length, kind in steps:
        rows.append((size + gap, size + gap + length, kind))
        size += gap + length
    scores = np.log(np.eye(LABELS, dtype="f4")[encode_labels(spans_of(rows), size + 1)] + 1e-6)
    assert rows_of(decode_spans(scores, np.zeros(size + 1, np.intp))) == rows


def test_no_span_crosses_texts():
    scores = np.log(np.eye(LABELS, dtype="f4")[encode_labels(spans_of([(0, 4, 1)]), 4)] + 1e-3)
    spans = decode_spans(scores, np.array([0, 0, 1, 1]))
    assert [(first, stop) for first, stop, _ in rows_of(spans)] == [(0, 2), (2, 4)]


@given(st.sampled_from([*all_span_lists(0, 4)]), st.sampled_from([*all_span_lists(0, 4)]))
def test_joining_adds_just_the_spans_that_overlap_none(sure, other):
    apart = [new for new in other if not any(own[0] < new[1] and new[0] < own[1] for own in sure)]
    assert rows_of(spans_of(sure).joined(spans_of(other))) == sorted(sure + apart)
