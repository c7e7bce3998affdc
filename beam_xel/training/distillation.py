"""Has the accurate tagger label text for the fast one to learn from."""

import gzip
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from beam_xel.collection.discovery import discover
from beam_xel.collection.reading import read_document
from beam_xel.document import Article, Mention, Rejected
from beam_xel.evaluation.columns import Passage
from beam_xel.language import detect_languages
from beam_xel.progress import progress_bar
from beam_xel.tagging.tagger import Tagger
from beam_xel.tokens import tokenize
from beam_xel.training.corpora import NEWSPAPER, Corpus, sentences_of
from beam_xel.training.own_labels import read_relabelled, read_sentences

# Openly licensed, and in no benchmark or audit.
_PAGES = (
    *("digibis-spain", "escriptorium", "europeana-ner", "ndk-czech", "nlf-books"),
    *("slub-dresden", "tesseract", "ub-mannheim"),
)
# Newspapers whose own labels miss many names, with the share that is taken.
_NEWSPAPERS = {
    **dict.fromkeys(("europeana_lft-de", "europeana_onb-de", "europeana_sbb-de"), 1.0),
    **{"europeana_bnf-fr": 1.0, "europeana_kb-nl": 0.2},
}
_ABSTRACTS = {"en": 600, "ru": 400, "es": 200}
_SENTENCES_A_TEXT = 10
_TEXTS_A_BATCH = 200


def read_unlabelled(data: Path) -> dict[str, list[str]]:
    """Texts by language, less those that have labels of ours."""
    rng, texts, relabelled = random.Random(0), defaultdict(list), read_relabelled(data)
    for language, text in _pages(data):
        texts[language].append(text)
    for name, share in _NEWSPAPERS.items():
        labelled = " ".join(document.articles[0].text for document in relabelled[name])
        sentences = [own for own in read_sentences(data, name) if own not in labelled]
        for start in range(0, len(sentences), _SENTENCES_A_TEXT):
            if rng.random() < share:
                texts[name[-2:]].append(" ".join(sentences[start : start + _SENTENCES_A_TEXT]))
    abstracts = defaultdict(list)
    for path in sorted((data / "kb").glob("abstracts-*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                if row["kind"] == "lead":
                    abstracts[row["lang"]].append(row["text"])
    for language, count in _ABSTRACTS.items():
        texts[language] += rng.sample(abstracts[language], count)
    return texts


def label_texts(teacher: Tagger, texts: dict[str, list[str]]) -> Iterator[Corpus]:
    for language, own in texts.items():
        passages: list[Passage] = []
        for start in progress_bar(range(0, len(own), _TEXTS_A_BATCH), desc=f"Labelling {language}"):
            for article in _tagged(teacher, own[start : start + _TEXTS_A_BATCH]):
                passages += sentences_of(article)
        yield Corpus(f"taught {language}", language, NEWSPAPER, 0.6, passages)


def _tagged(teacher: Tagger, texts: list[str]) -> list[Article]:
    tokens = tokenize(texts)
    spans = teacher.tag(texts, tokens)
    articles = [Article("text", text) for text in texts]
    for (at, start, end), kind in zip(spans.in_texts(tokens), spans.types.tolist(), strict=True):
        mention = Mention(start, end, spans.kinds[kind].type)
        articles[at] = replace(articles[at], mentions=(*articles[at].mentions, mention))
    return articles


def _pages(data: Path) -> Iterator[tuple[str, str]]:
    for ref in discover([str(data / f"collections/{name}.tar.xz") for name in _PAGES]):
        if not isinstance(ref, Rejected) and (document := read_document(ref)[0]):
            for article, language in zip(
                document.articles, detect_languages(document), strict=True
            ):
                if language:
                    yield language, article.text
