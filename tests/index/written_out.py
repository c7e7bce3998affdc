"""Documents whose mentions are written out in their text, and the entities that they name."""

import re
from dataclasses import replace

import numpy as np

from beam_xel.document import WORD, Article, Document, Entity, Mention, Page
from beam_xel.index.conditions import EVERYTHING
from beam_xel.index.sink import Parcel, Sink
from beam_xel.index.target import engine_for

ENTITIES = {
    entity.id: entity
    for entity in [
        Entity("Q84", "LOC", {"en": "London", "fi": "Lontoo", "fr": "Londres"}, popularity=300),
        Entity("Q92561", "LOC", {"en": "London"}, description="city in Ontario", popularity=80),
        Entity("Q45765", "PER", {"en": "Jack London"}, aliases=("London",), popularity=900),
        Entity("Q1757", "LOC", {"en": "Helsinki", "sv": "Helsingfors"}, parents=("Q33",)),
        Entity("Q33", "LOC", {"en": "Finland", "fi": "Suomi"}, coordinates=(65.0, 27.0)),
        Entity("Q183", "LOC", {"en": "Germany", "hr": "Njemačka"}, wikipedia="Germany"),
        Entity("Q30", "LOC", {"en": "United States", "fi": "Yhdysvallat", "fr": "États-Unis"}),
        Entity("Q668", "LOC", {"en": "India"}, aliases=("IN",)),
        Entity("local:mill 7", "ORG", {"mul": "Finlayson"}),
    ]
}
_MENTION = re.compile(r"\[([^|\]]+)\|?([^|\]]*)\|?([^\]]*)\]")


def article(id, marked, page=1, **fields):
    """`[surface|entity|confidence]` is a mention. Each line of the text is a printed line."""
    text, mentions, done = "", [], 0
    for match in _MENTION.finditer(marked):
        surface, entity, confidence = match.groups()
        text += marked[done : match.start()]
        span = (len(text), len(text) + len(surface))
        mentions.append(Mention(*span, "LOC", entity or None, float(confidence or 0.9)))
        text, done = text + surface, match.end()
    text += marked[done:]
    words = []
    for word in re.finditer(r"\S+", text):
        line, column = text.count("\n", 0, word.start()), len(text[: word.start()].split("\n")[-1])
        words.append(
            (*word.span(), page, line, (10 * column, 20 * line, 10 * len(word[0]), 15), 0.8)
        )
    fields = {"kind": "article", "language": "en", **fields}
    return Article(id, text, words=np.array(words, WORD), mentions=tuple(mentions), **fields)


def tuned_issue():
    """As a model that was tuned on files with their own types annotates it."""
    one = article("a", "[St Paul's|local:church], [10 May], [Hamlet|Q41567] and [Oz]")
    types = [("LOC", "BUILDING"), ("MISC", "time"), ("MISC", "work"), ("LOC", None)]
    tagged = [replace(m, type=t, tag=tag) for m, (t, tag) in zip(one.mentions, types, strict=True)]
    return document("tuned", replace(one, mentions=tuple(tagged)), article("b", "[London|Q84]"))


def document(key, *articles, **fields):
    pages = tuple(Page(number, f"{number}.xml", 2000, 3000, "pixel") for number in (1, 2))
    return Document(key, "papers", articles, pages, f"{key}.xml", **fields)


def parcel(key, *texts, path=None, stamp=None, whole=True):
    """One article a text, each on its own page."""
    articles = [article(f"a{n}", text, page=n) for n, text in enumerate(texts, 1) if text]
    return Parcel.of(document(key, *articles), path or f"/in/{key}", stamp, whole)


def sink_for(target, fingerprint="model", entities=ENTITIES, **options):
    engine = engine_for(target)
    engine.create()
    return Sink(engine, fingerprint, entities.get, **options)


def texts_in(target):
    return {
        record["id"]: record["text"] for record in engine_for(target).scan("records", EVERYTHING)
    }
