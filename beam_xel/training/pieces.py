"""Cuts annotated articles into shorter ones, never through a mention."""

import random
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from beam_xel.document import Article

_SENTENCE_END = re.compile(r"[^\W\d]{4} ?[.!?] |\n")


def cut_at_mentions(article: Article, rng: random.Random) -> Iterator[Article]:
    """Pieces as long as records are, from a notice to a page."""
    mentions, cuts, done = article.mentions, [], 0
    while (done := done + rng.choice((2, 8, 20, 64))) < len(mentions):
        cuts.append((mentions[done - 1].end + mentions[done].start) // 2)
    return _cut(article, cuts)


def cut_at_sentences(article: Article, characters: int, joined: int = 1) -> Iterator[Article]:
    """Pieces of about this length, so many of them joined into one."""
    text, ends, cuts = article.text, [mention.end for mention in article.mentions], [0]
    while (start := cuts[-1] + characters) + characters // 2 < len(text):
        found = _SENTENCE_END.search(text, start, start + characters // 2)
        cut = found.end() if found else text.find(" ", start, start + characters // 2) + 1 or start
        after = bisect_left(ends, cut)
        cuts.append(
            ends[after] if after < len(ends) and article.mentions[after].start < cut else cut
        )
    return _cut(article, cuts[joined::joined])


def _cut(article: Article, cuts: Sequence[int]) -> Iterator[Article]:
    starts = [mention.start for mention in article.mentions]
    for start, end in pairwise([0, *cuts, len(article.text)]):
        own = article.mentions[bisect_left(starts, start) : bisect_left(starts, end)]
        moved = tuple(replace(m, start=m.start - start, end=m.end - start) for m in own)
        if article.text[start:end].strip():
            yield replace(article, text=article.text[start:end], mentions=moved)
