"""Spans as token labels, and back. A label is O, or begin, inside, end or single with a kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beam_xel.arrays import Floats, Integers, spread
from beam_xel.document import ENTITY_TYPES, Article, MentionType
from beam_xel.tokens import Tokens

_BEGIN, _INSIDE, _END, _SINGLE = range(4)
_SURELY_OUTSIDE = np.log(0.98)


class Kind(NamedTuple):
    """What a tagger tells apart: a mention's type, and a data set's own tag if it has one."""

    type: MentionType
    tag: str | None = None


Kinds = tuple[Kind, ...]
BASIC_KINDS = tuple(map(Kind, ENTITY_TYPES))  # Every tagger's kinds begin with these.


def kinds_in(articles: Sequence[Article], known: Kinds = BASIC_KINDS) -> Kinds:
    """The known kinds, then the articles' others."""
    own = (Kind(m.type, m.tag) for article in articles for m in article.mentions)
    return tuple(dict.fromkeys([*known, *own]))


def label_count(kinds: Kinds) -> int:
    return 1 + 4 * len(kinds)


@dataclass(frozen=True)
class Spans:
    """Mentions as ranges of tokens, in order."""

    firsts: Integers
    stops: Integers
    types: Integers  # places in `kinds`
    confidence: Floats  # that there is a name here
    kinds: Kinds = BASIC_KINDS

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, chosen: np.ndarray) -> "Spans":
        firsts, stops, types, confidence = (column[chosen] for column in self._columns)
        return Spans(firsts, stops, types, confidence, self.kinds)

    def joined(self, other: "Spans") -> "Spans":
        """These, and those of `other` that overlap none of them."""
        after = np.searchsorted(self.stops, other.firsts, "right")
        apart = other[after == np.searchsorted(self.firsts, other.stops)]
        firsts, stops, types, confidence = map(np.append, self._columns, apart._columns)
        return Spans(firsts, stops, types, confidence, self.kinds)[np.argsort(firsts)]

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.firsts, self.stops, self.types, self.confidence

    def in_texts(self, tokens: Tokens) -> list[tuple[int, int, int]]:
        """Each span's text, and its start and end there."""
        columns = tokens.texts[self.firsts], tokens.starts[self.firsts], tokens.ends[self.stops - 1]
        return list(zip(*(column.tolist() for column in columns), strict=True))


def given_spans(tokens: Tokens, articles: Sequence[Article], known: Kinds = BASIC_KINDS) -> Spans:
    """The articles' own mentions, each widened to whole tokens."""
    kinds = kinds_in(articles, known)
    rows = [
        (number, mention.start, mention.end, kinds.index(Kind(mention.type, mention.tag)))
        for number, article in enumerate(articles)
        for mention in article.mentions
    ]
    texts, starts, ends, types = np.array(rows, np.intp).reshape(-1, 4).T
    firsts, stops = tokens.covering(texts, starts, ends)
    # A mention of white space alone takes a token beside it.
    firsts = np.minimum(firsts, len(tokens) - 1)
    sure = np.ones(len(rows), np.float32)
    return Spans(firsts, np.maximum(stops, firsts + 1), types, sure, kinds)


def encode_labels(spans: Spans, token_count: int) -> Integers:
    positions, owners = spread(spans.firsts, spans.stops - spans.firsts)
    first, last = positions == spans.firsts[owners], positions == spans.stops[owners] - 1
    parts = np.select([first & last, first, last], [_SINGLE, _BEGIN, _END], _INSIDE)
    labels = np.zeros(token_count, np.intp)
    labels[positions] = 1 + 4 * spans.types[owners] + parts
    return labels


def decode_spans(
    log_probabilities: Floats, texts: Integers, eagerness: float = 0, kinds: Kinds = BASIC_KINDS
) -> Spans:
    """The likeliest well-formed spans. None crosses from one text to the next.

    `eagerness` counts against O in the search, but not in the confidence.
    """
    scores = log_probabilities.copy()
    scores[:, 0] -= eagerness
    # Only runs of tokens that might be in a name need a search.
    open_ = log_probabilities[:, 0] < _SURELY_OUTSIDE
    joined = open_[1:] & open_[:-1] & (texts[1:] == texts[:-1])
    firsts = np.flatnonzero(open_ & ~np.append(False, joined))
    lengths = np.flatnonzero(open_ & ~np.append(joined, False)) + 1 - firsts
    labels = _viterbi(scores, firsts, lengths)
    kind, opens, closes = _parse(labels)
    firsts, stops = np.flatnonzero((labels > 0) & opens), np.flatnonzero((labels > 0) & closes) + 1
    positions, owners = spread(firsts, stops - firsts)
    confidence = np.zeros(len(firsts), np.float32)
    np.maximum.at(confidence, owners, 1 - np.exp(log_probabilities[positions, 0]))
    return Spans(firsts, stops, kind[firsts], confidence, kinds)


def _parse(labels: Integers) -> tuple[np.ndarray, ...]:
    """Each label's kind, and whether it opens and closes a span. O has kind -1 and does both."""
    kind, part = np.divmod(labels - 1, 4)
    return kind, (part == _BEGIN) | (part == _SINGLE), part >= _END


def _viterbi(scores: Floats, firsts: Integers, lengths: Integers) -> Integers:
    """Searches all runs in step, the longest first, so that those still going are a prefix."""
    kind, opens, closes = _parse(np.arange(scores.shape[1]))
    may_follow = np.where(closes[:, None], opens, ~opens & (kind[:, None] == kind))
    step_cost = np.where(may_follow.T, 0, -np.inf).astype(np.float32)
    order = np.argsort(-lengths)
    firsts, lengths = firsts[order], lengths[order]
    going = np.searchsorted(-lengths, -np.arange(lengths.max(initial=0)))
    best = np.where(opens, scores[firsts], -np.inf)
    came_from = []
    for step, count in enumerate(going[1:], 1):
        paths = best[:count, None, :] + step_cost
        came_from.append(paths.argmax(2))
        reached = np.take_along_axis(paths, came_from[-1][..., None], 2)[..., 0]
        best[:count] = reached + scores[firsts[:count] + step]
    labels = np.zeros(len(scores), np.intp)
    current = np.where(closes, best, -np.inf).argmax(1)
    for step, count in reversed(list(enumerate(going))):
        labels[firsts[:count] + step] = current[:count]
        if step:
            current[:count] = came_from[step - 1][np.arange(count), current[:count]]
    return labels
