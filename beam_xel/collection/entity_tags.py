"""Carries mentions between a document's text and the tags in its ALTO files."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from beam_xel.collection.files import read_file
from beam_xel.collection.reading import Reading
from beam_xel.collection.scanning import Found
from beam_xel.document import Document, Entity, Mention
from beam_xel.formats.alto_tags import Tag, read_tags


def with_tagged_mentions(reading: Reading, document: Document) -> Document:
    """The document with the mentions that its ALTO files tag already."""
    tags = {
        first + row: (first, *tag)
        for found, first in _first_rows(reading).items()
        if found.format == "ALTO"
        for row, tag in read_tags(read_file(found.file)).items()
    }
    articles = []
    for article, rows in zip(document.articles, reading.rows, strict=True):
        mentions = []
        for tag, run in groupby(enumerate(rows.tolist()), key=lambda word: tags.get(word[1])):
            if tag:
                words = article.words[[place for place, _ in run]]
                start, end = int(words["start"][0]), int(words["end"][-1])
                end = start + len(article.text[start:end].rstrip(",;:!?"))
                if end > start:
                    mentions.append(Mention(start, end, tag[2], tag=tag[3]))
        articles.append(replace(article, mentions=tuple(mentions)))
    return replace(document, articles=tuple(articles))


def tags_by_file(
    reading: Reading, annotated: Document, entity_of: Callable[[Mention], Entity | None]
) -> Iterator[tuple[Found, list[Tag]]]:
    """Each page file with its tags. A name that runs over two pages is tagged in both."""
    first_rows = _first_rows(reading)
    starts = np.array(list(first_rows.values()))
    tags: list[list[Tag]] = [[] for _ in starts]
    for article, rows in zip(annotated.articles, reading.rows, strict=True):
        firsts = article.words["end"].searchsorted([m.start for m in article.mentions], "right")
        lasts = article.words["start"].searchsorted([m.end for m in article.mentions])
        for mention, first, last in zip(article.mentions, firsts, lasts, strict=True):
            label, entity = article.text[mention.start : mention.end], entity_of(mention)
            uri, name = (_uri(entity.id), entity.label()) if entity else (None, None)
            files = starts.searchsorted(rows[first:last], "right") - 1
            for file in np.unique(files):
                own = rows[first:last][files == file] - starts[file]
                tags[file].append(Tag(own.tolist(), mention.type, label, uri, name, mention.tag))
    for found, own_tags in zip(first_rows, tags, strict=True):
        yield found, sorted(own_tags, key=lambda tag: tag.rows[0])


def _first_rows(reading: Reading) -> dict[Found, int]:
    first_rows: dict[Found, int] = {}
    for found, start in zip(reading.files, reading.page_starts.tolist(), strict=True):
        first_rows.setdefault(found, start)  # a file may hold several pages
    return first_rows


def _uri(id: str) -> str | None:
    if id.startswith("geonames:"):
        return f"https://sws.geonames.org/{id.removeprefix('geonames:')}/"
    return f"http://www.wikidata.org/entity/{id}" if id[:1] == "Q" and id[1:].isdigit() else None
