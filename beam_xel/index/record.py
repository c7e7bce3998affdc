"""The record: what the index holds of one article or page, and what `link` and `export` print.

Each field's annotation holds its description, from which `schemas/` is generated.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, NotRequired, TypedDict

import numpy as np

from beam_xel.document import Article, Document, Entity, Kind, MentionType, Page, Words
from beam_xel.index.word_boxes import pack_words

PRECISE_CONFIDENCE = 0.5

EntityLookup = Callable[[str], Entity | None]


class Box(TypedDict):
    page: Annotated[int, "The page's number."]
    x: Annotated[float, "From the left edge, in the page's unit."]
    y: Annotated[float, "From the top edge, in the page's unit."]
    width: float
    height: float


class RecordMention(TypedDict):
    start: Annotated[int, "Code points in `text`."]
    end: int
    surface: Annotated[str, "The name as printed."]
    type: Annotated[MentionType, "MISC comes only from a model tuned on files with other types."]
    tag: NotRequired[Annotated[str, "Such a file's own type, where it says more: BUILDING, prod."]]
    entity: Annotated[str | None, "A QID or a local id; null where the name is not linked (NIL)."]
    label: Annotated[str | None, "The entity's name: English if it has one; as printed if none."]
    wikipedia: Annotated[str | None, "The title of the entity's English Wikipedia article."]
    confidence: Annotated[float, "That the link is right; for NIL, that the name is unknown."]
    boxes: Annotated[list[Box], "One for each printed line."]


class RecordPage(TypedDict):
    number: Annotated[int, "Place in the document, from 1."]
    source: Annotated[str, "The OCR file's path inside the delivery."]
    width: float | None
    height: float | None
    unit: Annotated[str | None, "pixel, mm10 or inch1200."]
    image: Annotated[str | None, "A path inside the delivery, or an image or IIIF address."]
    words: Annotated[str, "The packed boxes of this record's words on the page."]


class Record(TypedDict):
    id: Annotated[str, "The document's key, `#`, and the part."]
    document: Annotated[str, "The key of the issue or book."]
    collection: str
    source: Annotated[str, "The METS file or the first page."]
    identifiers: Annotated[list[str], "The document's own identifiers."]
    rights: str | None
    title: Annotated[str | None, "The article's title, else the document's."]
    publication: str | None
    place_of_publication: str | None
    date: Annotated[str | None, "ISO 8601, as precise as known: 1871, 1871-05 or 1871-05-10."]
    kind: Kind
    language: Annotated[str | None, "ISO 639-1, detected from the text."]
    ocr_confidence: Annotated[float | None, "The mean over the words, 0 to 1."]
    text: Annotated[str, "In its original spelling, with hyphenated words joined."]
    entities: Annotated[list[str], f"Ids linked with a confidence of {PRECISE_CONFIDENCE} or more."]
    uncertain_entities: Annotated[list[str], "Ids linked only with less."]
    people: Annotated[list[str], "The people among `entities`."]
    places: Annotated[list[str], "The places among `entities`."]
    organisations: Annotated[list[str], "The organisations among `entities`."]
    within: Annotated[list[str], "`places`, and the places that hold them today."]
    labels: Annotated[list[str], "The labels of `entities` in every language."]
    unlinked: Annotated[list[str], "The people, places and organisations found but not linked."]
    mentions: list[RecordMention]
    pages: list[RecordPage]


def records_of(document: Document, entity: EntityLookup) -> list[Record]:
    """One record for each article of an annotated document."""
    pages = {page.number: page for page in document.pages}
    return [_record(document, article, pages, entity) for article in document.articles]


def _record(
    document: Document, article: Article, pages: dict[int, Page], entity: EntityLookup
) -> Record:
    linked = _distinct(mention.entity for mention in article.mentions)
    known = {id: found for id in linked if (found := entity(id))}
    precise: dict[str, MentionType] = {
        m.entity: (known[m.entity].type if m.entity in known else None) or m.type
        for m in article.mentions
        if m.entity and m.confidence >= PRECISE_CONFIDENCE
    }
    places = [id for id, type in precise.items() if type == "LOC"]
    parents = [parent for id in places if id in known for parent in known[id].parents]
    labels = [label for id in precise if id in known for label in known[id].labels.values()]
    placed = article.words[np.isfinite(article.words["box"]).all(axis=1)]
    mentions = _mentions(article, placed, known)
    return {
        "id": f"{document.key}#{article.id}",
        "document": document.key,
        "collection": document.collection,
        "source": document.source,
        "identifiers": list(document.identifiers),
        "rights": document.rights,
        "title": article.title or document.title,
        "publication": document.publication,
        "place_of_publication": document.place,
        "date": document.date,
        "kind": article.kind,
        "language": article.language,
        "ocr_confidence": _mean_confidence(article.words),
        "text": article.text,
        "entities": list(precise),
        "uncertain_entities": [id for id in linked if id not in precise],
        "people": [id for id, type in precise.items() if type == "PER"],
        "places": places,
        "organisations": [id for id, type in precise.items() if type == "ORG"],
        "within": _distinct(places + parents),
        "labels": _distinct(labels),
        "unlinked": _distinct(" ".join(m["surface"].split()) for m in mentions if lacks_link(m)),
        "mentions": mentions,
        "pages": [
            _page(pages[number], placed[placed["page"] == number])
            for number in np.unique(article.words["page"]).tolist()
        ],
    }


def heading_of(title: str | None, publication: str | None) -> str | None:
    """What to call a record. Some titles are only an ornament that the OCR misread."""
    return next((text for text in (title, publication) if text and re.search(r"\w", text)), None)


def lacks_link(mention: RecordMention) -> bool:
    """Whether `kb add` could give it one. A knowledge base takes no dates or products."""
    return not mention["entity"] and mention["type"] != "MISC"


def _distinct(values: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))


def _mean_confidence(words: Words) -> float | None:
    known = words["confidence"][np.isfinite(words["confidence"])]
    return round(float(known.sum()) / len(known), 3) if len(known) else None


def _page(page: Page, words: Words) -> RecordPage:
    return {
        "number": page.number,
        "source": page.source,
        "width": page.width,
        "height": page.height,
        "unit": page.unit,
        "image": page.image,
        "words": pack_words(words),
    }


def _mentions(article: Article, placed: Words, known: dict[str, Entity]) -> list[RecordMention]:
    spans = [(mention.start, mention.end) for mention in article.mentions]
    mentions: list[RecordMention] = []
    for mention, boxes in zip(article.mentions, line_boxes(placed, spans), strict=True):
        entity = known.get(mention.entity or "")
        surface = article.text[mention.start : mention.end]
        label = entity.label() if entity and entity.labels else " ".join(surface.split())
        mentions.append(
            {
                "start": mention.start,
                "end": mention.end,
                "surface": surface,
                "type": mention.type,
                "entity": mention.entity,
                "label": label if mention.entity else None,
                "wikipedia": entity.wikipedia if entity else None,
                # Rounded down, so that the figure shown agrees with the tier.
                "confidence": int(mention.confidence * 1000 + 1e-9) / 1000,
                "boxes": boxes,
            }
        )
        if mention.tag:
            mentions[-1]["tag"] = mention.tag
    return mentions


def line_boxes(words: Words, spans: Sequence[tuple[int, int]]) -> list[list[Box]]:
    """For each span of the text, one rectangle for each printed line that it touches."""
    if not spans:
        return []
    starts, ends = zip(*spans, strict=True)
    firsts = words["end"].searchsorted(starts, side="right").tolist()
    lasts = words["start"].searchsorted(ends).tolist()
    pages, lines, boxes = words["page"], words["line"], words["box"]
    found = []
    for first, last in zip(firsts, lasts, strict=True):
        by_line: dict[tuple[int, int], list[list[float]]] = {}
        for i in range(first, last):
            by_line.setdefault((pages.item(i), lines.item(i)), []).append(boxes[i].tolist())
        found.append([_enclosing(page, on_line) for (page, _), on_line in by_line.items()])
    return found


def _enclosing(page: int, boxes: list[list[float]]) -> Box:
    left, top, width, height = boxes[0]
    right, bottom = left + width, top + height
    for x, y, width, height in boxes[1:]:
        left, top = min(left, x), min(top, y)
        right, bottom = max(right, x + width), max(bottom, y + height)
    return {
        "page": page,
        "x": round(left, 2),
        "y": round(top, 2),
        "width": round(right - left, 2),
        "height": round(bottom - top, 2),
    }
