"""The baseline that a linker must beat: looking each given name up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from beam_xel.document import Article, Document
from beam_xel.kb.names import name_key
from beam_xel.kb.pack import KnowledgeBase

_LONGEST_ENDING = 3
_SHORTEST_STEM = 4


def look_up(
    documents: Sequence[Document], training: Sequence[Document], kb: KnowledgeBase
) -> list[Document]:
    """A name's commonest link in the training text, else its best-known bearer, give or take an
    ending or one edit.
    """
    seen: dict[str, Counter[str | None]] = defaultdict(Counter)
    for article in (article for document in training for article in document.articles):
        for mention in article.mentions:
            seen[name_key(article.text[mention.start : mention.end])][mention.entity] += 1

    def link(key: str) -> str | None:
        if key in seen:
            return seen[key].most_common(1)[0][0]
        shortest = min(len(key), max(len(key) - _LONGEST_ENDING, _SHORTEST_STEM))
        stems = [key[:length] for length in range(len(key), shortest - 1, -1)]
        near = (kb.names.restore_key(number) for _, number, _ in kb.names_near([key]))
        keys = stems + [known for known in near if Levenshtein.distance(key, known) == 1]
        return next((entity.id for own in keys for entity in kb.named(own)), None)

    def linked(article: Article) -> Article:
        keys = (name_key(article.text[m.start : m.end]) for m in article.mentions)
        mentions = (
            replace(m, entity=link(key)) for m, key in zip(article.mentions, keys, strict=True)
        )
        return replace(article, mentions=tuple(mentions))

    return [replace(d, articles=tuple(map(linked, d.articles))) for d in documents]
