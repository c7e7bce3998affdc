"""Reads one document: its pages, its description, and the text of each of its records."""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, fields
from functools import lru_cache

import numpy as np

from beam_xel.arrays import Integers, lengths_of, starts_of
from beam_xel.collection.articles import Share, share_out
from beam_xel.collection.assembly import assemble
from beam_xel.collection.files import read_file
from beam_xel.collection.grouping import DocumentRef, PageRef, open_description
from beam_xel.collection.metadata import Metadata
from beam_xel.collection.scanning import IMAGE_ENDING, Found
from beam_xel.collection.storage import as_text
from beam_xel.collection.structure import Structure, is_outside
from beam_xel.document import Article, Document, Page, Rejected
from beam_xel.errors import UnreadableError
from beam_xel.formats.alto import read_alto
from beam_xel.formats.hocr import read_hocr
from beam_xel.formats.ocr import OcrPage
from beam_xel.formats.pagexml import read_pagexml
from beam_xel.language import iso_639_1

_PAGES_OF_A_BOOK = 50
_language = lru_cache(maxsize=1000)(iso_639_1)


@dataclass
class Reading:
    """A document, with the way back from its words to their files."""

    document: Document | None = None
    rejected: list[Rejected] = field(default_factory=list)
    files: list[Found] = field(default_factory=list)  # the file of each page
    page_starts: Integers = field(default_factory=lambda: np.arange(0))
    # For each article's words, their places among the pieces of all pages laid end to end.
    rows: list[Integers] = field(default_factory=list)


def read_document(ref: DocumentRef) -> tuple[Document | None, list[Rejected]]:
    """The document, unless none of its pages can be read, and the files that can't."""
    reading = read_with_origins(ref)
    return reading.document, reading.rejected


def read_with_origins(ref: DocumentRef) -> Reading:
    reading = Reading(rejected=[Rejected(as_text(r.path), r.reason) for r in ref.missing])
    structure = _structure(ref, reading.rejected)
    wanted_ids: dict[str, set[str]] = defaultdict(set)
    for area in (area for division in structure.divisions for area in division.areas):
        wanted_ids[area.file].update(filter(None, (area.begin, area.end)))

    ocr: list[OcrPage] = []
    pages: list[Page] = []
    places: dict[str, range] = {}
    seen = set()
    spellings: dict[str, str] = {}
    number = 1
    for page in ref.pages:
        names = [*page.listed_as, *(found.file.path for found in page.files)]
        wanted = set().union(*(wanted_ids[name] for name in names))
        found, contents = _read_page(page, wanted, reading.rejected)
        if contents and contents[0].word_count and not ref.is_listed:
            content = hash(tuple((*c.texts, c.boxes.tobytes()) for c in contents))
            if content in seen:
                continue
            seen.add(content)
        places.update(dict.fromkeys(names, range(len(ocr), len(ocr) + len(contents))))
        for offset, c in enumerate(contents):
            assert found
            if len(pages) >= _PAGES_OF_A_BOOK:  # one string a distinct word takes far less memory
                c.texts = list(map(spellings.setdefault, c.texts, c.texts))
            image = _image(page.image if len(contents) == 1 else None, c.image, found)
            digest = _digest(c.texts) if c.word_count else ""
            pages.append(
                Page(number + offset, found.file.path, c.width, c.height, c.unit, image, digest)
            )
            reading.files.append(found)
        ocr += contents
        number += max(len(contents), 1)  # a page keeps its number when one before it is lost
    if not pages:
        return reading

    metadata = structure.metadata
    shares = share_out(ocr, structure.divisions, places)
    reading.rows = [share.rows for share in shares]
    reading.page_starts = starts_of(lengths_of([page.texts for page in ocr]))
    source = ref.first_file.path
    reading.document = Document(
        key=(ref.is_listed and metadata.key)
        or posixpath.join(ref.collection, ref.name).rstrip("/"),
        collection=ref.collection,
        articles=_articles(ocr, pages, shares, metadata),
        pages=tuple(pages),
        source=source,
        title=metadata.title,
        publication=metadata.publication,
        date=_date(ref, metadata),
        place=metadata.place,
        rights=metadata.rights,
        identifiers=metadata.identifiers,
        word_count=sum(page.word_count for page in ocr),
    )
    return reading


def _digest(words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(words).encode(errors="surrogatepass")).hexdigest()


def _structure(ref: DocumentRef, rejected: list[Rejected]) -> Structure:
    """What the descriptions say, the first to say a thing counting."""
    structures = []
    for found in ref.descriptions:
        try:
            structures.append(open_description(found).structure())
        except UnreadableError as error:
            rejected.append(Rejected(as_text(found.file.name), str(error)))
    stated = {
        name: value
        for structure in reversed(structures)
        for name in (field.name for field in fields(Metadata))
        if (value := getattr(structure.metadata, name))
    }
    divisions = next((s.divisions for s in structures if s.divisions and ref.is_listed), ())
    return Structure(Metadata(**stated), divisions)


def _read_page(
    page: PageRef, wanted_ids: Set[str], rejected: list[Rejected]
) -> tuple[Found | None, list[OcrPage]]:
    """The first of a page's files that has text, else the first that can be read."""
    blank: tuple[Found | None, list[OcrPage]] = (None, [])
    for found in page.files:
        try:
            if found.problem:
                raise UnreadableError(found.problem)
            data = read_file(found.file)
            if found.format == "ALTO":
                contents = read_alto(data, wanted_ids)
            else:
                contents = read_pagexml(data) if found.format == "PAGE" else read_hocr(data)
        except UnreadableError as error:
            rejected.append(Rejected(as_text(found.file.name), str(error)))
            continue
        if any(content.word_count for content in contents):
            return found, contents
        if not blank[0]:
            blank = found, contents
    return blank


def _articles(
    ocr: Sequence[OcrPage], pages: Sequence[Page], shares: Sequence[Share], metadata: Metadata
) -> tuple[Article, ...]:
    contents = assemble(ocr, [page.number for page in pages], [share.rows for share in shares])
    languages = list(dict.fromkeys(filter(None, map(_language, metadata.languages))))
    block_languages = [_language(language) for page in ocr for language in page.languages]
    first_blocks = starts_of(lengths_of([page.languages for page in ocr]))
    blocks = np.concatenate(
        [page.blocks + first for page, first in zip(ocr, first_blocks, strict=True)]
    )

    articles: dict[str, Article] = {}
    ids = {f"page{page.number}" for page in pages}
    for share, (text, words) in zip(shares, contents, strict=True):
        division = share.division
        if division:
            id = division.id
            if not id or id in ids:
                id = f"{id or division.kind}~{len(articles) + 1}"
            ids.add(id)
        else:
            id = f"page{pages[share.page].number}"
        # The cataloguer's word counts for more than the OCR program's, which is often a default.
        language = (
            (division and _language(division.language))
            or (len(languages) == 1 and languages[0])
            or _commonest(block_languages, blocks[share.rows])
            or next(iter(languages), None)
        )
        kind, title = (division.kind, division.title) if division else ("page", None)
        articles[id] = Article(id, text, kind, title, language, words)
    return tuple(articles.values())


def _commonest(languages: Sequence[str | None], blocks: Integers) -> str | None:
    words: dict[str, int] = defaultdict(int)
    for block, count in zip(*np.unique(blocks, return_counts=True), strict=True):
        if language := languages[block]:
            words[language] += count
    return max(words, key=words.__getitem__, default=None)


def _date(ref: DocumentRef, metadata: Metadata) -> str | None:
    """The stated date, unless the names of the files give it more precisely."""
    stated, named = metadata.date, ref.named_date or ""
    if len(named) == len("1742") and named in metadata.identifiers:
        named = ""
    # A METS file that merely lies above loose pages may describe a whole run of issues.
    if len(named) == len("1871-05-10") and not (ref.is_listed and len(stated or "") == len(named)):
        return named
    return stated or named or None


def _image(listed: str | None, named: str | None, found: Found) -> str | None:
    """The image that the METS file lists, else the one that the page's own file names."""
    if listed and not is_outside(listed):
        return listed
    name = (listed or named or "").replace("\\", "/")
    if name.startswith(("http://", "https://")):
        return name
    # The folders in such a name are those of the producer's machine.
    name = posixpath.basename(name)
    return (
        posixpath.join(posixpath.dirname(found.file.path), name)
        if IMAGE_ENDING.search(name)
        else None
    )
