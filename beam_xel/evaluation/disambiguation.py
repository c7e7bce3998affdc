"""Linking alone, as Ganea and Hofmann count it: given mentions whose entity is known."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

from beam_xel.annotator import Annotator
from beam_xel.document import Article, Document, MentionType
from beam_xel.evaluation.annotated import has_types
from beam_xel.evaluation.pairing import Score
from beam_xel.kb.pack import KnowledgeBase


def disambiguate(annotator: Annotator, gold: Sequence[Document]) -> tuple[Score, int]:
    """The score, and how many mentions have a link, whether to a known entity or not.

    Precision is over the mentions that the model links, and recall over all that it is given.
    """

    def known(article: Article) -> Article:
        own = (
            m for m in article.mentions if m.entity and annotator.kb.row_of(m.entity) is not None
        )
        return replace(article, mentions=tuple(own))

    expected = _with_articles(gold, known)
    given = expected
    if not has_types(gold):
        given = with_guessed_types(expected, annotator.annotate(expected), annotator.kb)
    answers = _links(annotator.annotate(given, gold_mentions=True))
    correct = sum(own == answer for own, answer in zip(_links(expected), answers, strict=True))
    score = Score(correct, sum(map(bool, answers)), len(answers))
    return score, sum(map(bool, _links(gold)))


def with_guessed_types(
    gold: Sequence[Document], tagged: Sequence[Document], kb: KnowledgeBase
) -> list[Document]:
    """The gold, for a set without types, where the right entity's type would betray it.

    A span takes the type of the tagged mention that overlaps it, else that of the likeliest
    bearer of its name, else ORG, the most varied.
    """
    others = (article.mentions for document in tagged for article in document.articles)

    def retype(article: Article) -> Article:
        found = next(others)

        def guess(start: int, end: int) -> MentionType:
            at = bisect_right(found, start, key=lambda mention: mention.end)
            if at < len(found) and found[at].start < end:
                return found[at].type
            bearers = kb.named(article.text[start:end])
            return (bearers[0].type if bearers else None) or "ORG"

        guessed = (replace(m, type=guess(m.start, m.end)) for m in article.mentions)
        return replace(article, mentions=tuple(guessed))

    return _with_articles(gold, retype)


def _with_articles(
    documents: Sequence[Document], change: Callable[[Article], Article]
) -> list[Document]:
    return [replace(d, articles=tuple(map(change, d.articles))) for d in documents]


def _links(documents: Sequence[Document]) -> list[str | None]:
    return [m.entity for d in documents for article in d.articles for m in article.mentions]
