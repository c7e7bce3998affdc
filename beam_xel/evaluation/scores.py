"""Precision, recall and F1 of the mentions and links of annotated documents.

With `own_types`, every mention counts, under its data set's own type. Without, only people,
places and organisations count, and only those of the types that the gold marks.
"""

from collections.abc import Callable, Sequence

from beam_xel.document import ENTITY_TYPES, Document, Mention
from beam_xel.evaluation.pairing import Pairing, Score, Span

__all__ = ["Score", "linking", "recognition"]


def recognition(
    gold: Sequence[Document], predicted: Sequence[Document], *, own_types: bool = False
) -> Score:
    """Strict: span and type must both be right. Types that the gold never has are left out."""
    types = _types_marked(gold, own_types)

    def label(mention: Mention) -> str | None:
        kind = _type(mention, own_types)
        return kind if kind in types else None

    return Pairing(_spans(gold, label), _spans(predicted, label)).score(strict=True)


def linking(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    with_nil: bool,
    *,
    own_types: bool = False,
) -> Score:
    """An overlapping span with the same link is right. Without NIL, only real links count."""
    types, nil = _types_marked(gold, own_types=False), "NIL" if with_nil else None

    def label(mention: Mention) -> str | None:
        return (mention.entity or nil) if own_types or mention.type in types else None

    return Pairing(_spans(gold, label), _spans(predicted, label)).score(strict=False)


def _type(mention: Mention, own_types: bool) -> str:
    return (mention.tag or mention.type).lower() if own_types else mention.type


def _types_marked(gold: Sequence[Document], own_types: bool) -> set[str]:
    types = {_type(m, own_types) for d in gold for article in d.articles for m in article.mentions}
    return types if own_types else types.intersection(ENTITY_TYPES)


def _spans(
    documents: Sequence[Document], label: Callable[[Mention], str | None]
) -> list[list[Span]]:
    """Each article's mentions, but for those without a label."""
    return [
        [(m.start, m.end, (own,)) for m in article.mentions if (own := label(m))]
        for document in documents
        for article in document.articles
    ]
