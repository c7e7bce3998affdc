"""The few types that all stages share."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

EntityType = Literal["PER", "LOC", "ORG"]
ENTITY_TYPES: tuple[EntityType, ...] = ("PER", "LOC", "ORG")
# Only annotated files, and models tuned on them, have names of other types.
MentionType = Literal["PER", "LOC", "ORG", "MISC"]
MENTION_TYPES: tuple[MentionType, ...] = (*ENTITY_TYPES, "MISC")
TYPE_NAMES = {"PER": "person", "LOC": "place", "ORG": "organisation", "MISC": "other name"}

Kind = Literal["article", "advertisement", "chapter", "page", "text"]

# One row for each printed piece of a word, so a word hyphenated over two lines has two.
WORD = np.dtype(
    [
        ("start", "<i4"),  # code points in the article's text
        ("end", "<i4"),
        ("page", "<i4"),  # Page.number
        ("line", "<i4"),  # the same for words of one printed line, and unique on their page
        ("box", "<f4", (4,)),  # x, y, width, height in the page's unit; NaN where unknown
        ("confidence", "<f4"),  # of the OCR, 0 to 1; NaN where unknown
    ]
)
Words = NDArray[np.void]


@dataclass(frozen=True)
class Page:
    number: int  # place in the document, from 1
    source: str  # the OCR file's path inside the delivery
    width: float | None = None
    height: float | None = None
    unit: str | None = None  # pixel, mm10 or inch1200
    image: str | None = None  # a path inside the delivery, or an image or IIIF address
    digest: str = field(default="", repr=False)  # of its words, however METS arranges them


@dataclass(frozen=True)
class Entity:
    """What the knowledge base tells of a person, place or organisation."""

    id: str
    type: EntityType | None
    labels: dict[str, str]  # by language; `mul` is a name of no particular language
    aliases: tuple[str, ...] = ()
    description: str | None = None
    wikipedia: str | None = None  # the English article's title
    start_year: int | None = None  # born or founded
    end_year: int | None = None  # died or dissolved
    coordinates: tuple[float, float] | None = None  # latitude, longitude
    parents: tuple[str, ...] = ()  # the places that hold it today, nearest first
    popularity: float = 0.0  # on the scale of a count of Wikipedia editions
    authorities: dict[str, str] = field(default_factory=dict)  # gnd, viaf, geonames

    def label(self, language: str = "en") -> str:
        preferred = (self.labels.get(code) for code in (language, "en", "mul"))
        return next(filter(None, (*preferred, *self.labels.values(), *self.aliases)), self.id)


@dataclass(frozen=True, slots=True)
class Mention:
    start: int  # code points in the article's text
    end: int
    type: MentionType
    entity: str | None = None  # None is NIL
    confidence: float = 1.0  # that the link is right; for NIL, that this is an unknown name
    tag: str | None = None  # a data set's own type, where it says more: BUILDING, prod


@dataclass(frozen=True, eq=False)
class Article:
    """The text of one record: an article, or what no article claims of a page."""

    id: str  # unique within its document
    text: str
    kind: Kind = "text"
    title: str | None = None
    language: str | None = None  # ISO 639-1: as declared once read, as detected once annotated
    words: Words = field(default_factory=lambda: np.empty(0, WORD))  # in text order
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True, eq=False)
class Document:
    """A newspaper issue, a book, or a group of loose pages."""

    key: str
    collection: str
    articles: tuple[Article, ...]
    pages: tuple[Page, ...] = ()  # also those without text
    source: str = ""  # where a person finds it: the METS file, or the first page
    title: str | None = None
    publication: str | None = None
    date: str | None = None  # ISO 8601, as precise as known: 1871, 1871-05 or 1871-05-10
    place: str | None = None  # of publication
    rights: str | None = None
    identifiers: tuple[str, ...] = ()
    word_count: int = 0  # OCR words read


@dataclass(frozen=True)
class Rejected:
    """An input that could not be used. It travels through the pipeline as a value."""

    path: str
    reason: str
