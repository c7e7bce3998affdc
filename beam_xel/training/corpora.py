"""Reads the tagger's training text into short annotated passages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from beam_xel.document import Article
from beam_xel.evaluation.columns import Passage, read_columns
from beam_xel.evaluation.splits import REPORTED, TRAINING, VALIDATION, read_splits
from beam_xel.training.own_labels import read_relabelled, read_written

# Corpora differ in what a span holds (is "Mr." part of the name?) and in how much they miss.
# The network is told each passage's convention, and is used with the first.
CONVENTIONS = NEWSPAPER, SPARSE, MODERN, WIKIANN = range(4)

# File pattern, convention, and how much of it an epoch sees. All allow commercial use.
_COLUMN_CORPORA = (
    ("wikiann-en-*", WIKIANN, 0.05),
    ("wikiann-de-*", WIKIANN, 0.04),
    ("wikiann-es-*", WIKIANN, 0.04),
    ("wikiann-nl-*", WIKIANN, 0.02),
    ("wikigold-*", MODERN, 1.0),
    ("uner_ewt-*", MODERN, 0.4),
    ("uner_pud-*", MODERN, 0.7),
    ("uner_set-hr-train*", MODERN, 0.3),
    ("uner_talbanken-*", MODERN, 0.05),
    ("uner_bosque-*", MODERN, 0.1),
    ("germeval2014-*", MODERN, 0.3),
    ("turku-*", MODERN, 0.2),
    ("finer_wikipedia-*", MODERN, 0.3),
    ("webbnyheter-*", MODERN, 0.2),
    ("reldi-*", MODERN, 0.2),
    ("senticoref-*", MODERN, 0.1),
    ("suk_elexis-*-train*", MODERN, 1.0),
    ("janestag-*", MODERN, 0.2),
    ("estner_new-*-test*", MODERN, 1.5),
    ("ud_ewt-*", MODERN, 0.7),
)
_NEWSPAPER_SHARE = 1.0
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{4}[.!?]) ")
_SHINGLE = 8


@dataclass(frozen=True)
class Corpus:
    name: str
    language: str
    convention: int
    share: float
    passages: list[Passage]


def read_corpora(data: Path) -> list[Corpus]:
    return without_scored_text(data, _corpora(data))


def without_scored_text(data: Path, found: Iterable[Corpus]) -> list[Corpus]:
    """The corpora, less any passage that shares eight words with text that is scored."""
    scored = {
        shingle
        for splits in (VALIDATION, REPORTED)
        for documents in read_splits(data, splits).values()
        for document in documents
        for shingle in _shingles(document.articles[0].text)
    }
    corpora = list(found)
    for corpus in corpora:
        corpus.passages[:] = [
            passage
            for passage in corpus.passages
            if scored.isdisjoint(_shingles("".join(text for text, _ in passage)))
        ]
    return corpora


def _corpora(data: Path) -> Iterator[Corpus]:
    written = {f"written {language}": own for language, own in read_written().items()}
    for name, documents in (read_splits(data, TRAINING) | read_relabelled(data) | written).items():
        passages = [p for document in documents for p in sentences_of(document.articles[0])]
        # NewsEye's German leaves many names unmarked.
        convention = SPARSE if name == "newseye de" else NEWSPAPER
        yield Corpus(name, name[-2:], convention, _NEWSPAPER_SHARE, passages)
    for pattern, convention, share in _COLUMN_CORPORA:
        for path in sorted((data / "data/ner").glob(pattern)):
            yield Corpus(path.name, path.name.split("-")[1], convention, share, read_columns(path))


def sentences_of(article: Article) -> Iterator[Passage]:
    passage: Passage = []
    done = 0
    for mention in (*article.mentions, None):
        *whole, rest = _SENTENCE_END.split(article.text[done : mention.start if mention else None])
        for sentence in whole:
            yield [*passage, (sentence, None)]
            passage = []
        passage.append((rest, None))
        if mention:
            name = article.text[mention.start : mention.end]
            passage.append((name, None if mention.type == "MISC" else mention.type))
            done = mention.end
    yield passage


def _shingles(text: str) -> Iterator[int]:
    words = re.findall(r"[^\W\d]+", text.lower())
    return map(hash, zip(*(words[start:] for start in range(_SHINGLE)), strict=False))
