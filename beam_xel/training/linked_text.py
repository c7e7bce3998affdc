"""Reads the linker's training text, and makes its examples."""

import gzip
import json
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from beam_xel.document import Article, Document, Mention
from beam_xel.evaluation.annotated import has_types, read_annotated
from beam_xel.evaluation.splits import TRAINING, read_splits
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.memory import links_in
from beam_xel.tagging.network import TaggerNetwork
from beam_xel.tagging.tagger import Tagger
from beam_xel.training.link_examples import ExampleMaker, Examples, Variation
from beam_xel.training.local_news import make_local_news
from beam_xel.training.own_labels import read_relabelled, read_written
from beam_xel.vectors.lexicon import open_lexicon
from beam_xel.vectors.space import bundled_space

# Where most of NewsEye's papers in each language were printed.
_PLACES = {"fi": "Helsinki", "sv": "Helsinki", "de": "Vienna", "fr": "Paris"}
_WIKIPEDIA = "data/ed/elevant/wiki-fair-v2-no-coref.jsonl.gz"
_LOCAL_NEWS_A_MENTION = 0.1

Corpora = dict[str, list[Document]]


def read_linked_text(data: Path) -> Corpora:
    corpora = {
        name: [replace(document, place=_PLACES[name[-2:]]) for document in split]
        for name, split in read_splits(data, TRAINING).items()
    }
    for language, documents in read_written().items():
        corpora[f"written {language}"] = [document for document in documents if document.date]
    with gzip.open(data / _WIKIPEDIA, "rt", encoding="utf-8") as lines:
        corpora["wikipedia"] = [_wikipedia_document(json.loads(line)) for line in lines]
    return corpora | read_relabelled(data)


def read_own_files(paths: Sequence[Path], kb: KnowledgeBase) -> Corpora:
    return {str(path): read_annotated(path, kb) for path in paths}


def _wikipedia_document(page: dict) -> Document:
    begin, end = page["evaluation_span"]
    mentions: list[Mention] = []
    for label in sorted(page["labels"], key=lambda label: (label["span"][0], -label["span"][1])):
        start, stop = (offset - begin for offset in label["span"])
        if label["entity_id"][1:].isdigit() and start >= (mentions[-1].end if mentions else 0):
            mentions.append(Mention(start, stop, "MISC", label["entity_id"]))
    article = Article("text", page["text"][begin:end], language="en", mentions=tuple(mentions))
    return Document(page["title"], "wikipedia", (article,))


def is_typed(document: Document) -> bool:
    return document.collection != "wikipedia" and has_types([document])


def make_examples(
    corpora: Corpora, tagger: TaggerNetwork, kbs: Sequence[KnowledgeBase]
) -> list[Examples]:
    """With each knowledge base in turn; the first is the one that the gold links refer to."""
    rng, lexicon = random.Random(0), open_lexicon(bundled_space())
    everything = [document for documents in corpora.values() for document in documents]
    # Text without types of its own serves only to mark the tagger's mentions.
    typed = [document for document in everything if is_typed(document)]
    examples: list[Examples] = []
    for kb in reversed(kbs):
        make = ExampleMaker(kb, kbs[0])
        examples += make(everything, Variation(0.015, Tagger(tagger, lexicon, kb), True), rng)
        if kb is kbs[0]:
            examples += make(everything, Variation(0, Tagger(tagger, lexicon, kb), True), rng)
            examples += make(typed, Variation(0.005, hides_setting=True), rng)
    # These teach what a tuned model should make of the links that it remembers.
    for documents in corpora.values():
        own = None if all(map(is_typed, documents)) else Tagger(tagger, lexicon, kbs[0])
        examples += make(documents, Variation(0, own, True, links_in(documents)), rng)
    count = sum(len(article.mentions) for document in typed for article in document.articles)
    local_news = make_local_news(kbs[0], int(count * _LOCAL_NEWS_A_MENTION), rng)
    made_up = make(local_news, Variation(hides_setting=True), rng)
    return examples + [replace(batch, teaches_nil=False) for batch in made_up]
