"""Reads an annotated file of any known format into documents whose links are ids."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from beam_xel.document import Document, Mention
from beam_xel.errors import BeamXelError, UnreadableError
from beam_xel.evaluation import titled_rows, wned
from beam_xel.formats.hipe import is_hipe, read_hipe
from beam_xel.formats.text import decode
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.sources.dumps import decompressed

# With a title, the id of an entity that the knowledge base lacks. It is a link, not NIL.
ABSENT = "enwiki:"


def read_annotated(path: Path, kb: KnowledgeBase, part: str = "train") -> list[Document]:
    """The documents of a HIPE, AIDA, WikiANN or WNED file, plain or compressed.

    AIDA and WikiANN hold training and test text in one file, so `part` picks `train`, `test`,
    `all`, or AIDA's `testa` or `testb`. Other files are always read whole.
    """
    with naming_errors(path):
        text = read_text(path)
        if is_hipe(text):
            documents = read_hipe(text, path.name).documents
        else:
            documents = _with_ids(_read_titled(text, path, part), kb)
        if not any(_mentions(documents)):
            raise UnreadableError("it marks no names")
    return documents


def has_types(documents: Sequence[Document]) -> bool:
    """Whether the annotators gave the types. If not, they come from the right links."""
    return all(d.collection not in (titled_rows.AIDA, wned.WNED) for d in documents)


def read_text(path: Path) -> str:
    with path.open("rb") as raw, decompressed(raw, lambda: "in its compression") as file:
        data = file.read()
    return decode(data)


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise BeamXelError(f"{path}: {error}. docs/evaluation.md shows the formats.") from error


def _read_titled(text: str, path: Path, part: str) -> list[Document]:
    """Documents whose links are English Wikipedia titles."""
    start = text.lstrip()[:1000]
    if start.startswith("-DOCSTART- ("):
        return titled_rows.read_aida(text, path.name, part)
    if titled_rows.is_wikiann(start):
        return titled_rows.read_wikiann(text, path.name, part)
    if start.startswith("<"):
        return wned.read_xml(text, path)
    if start.startswith("{"):
        return wned.read_json_lines(text, path.name)
    raise UnreadableError("it is not HIPE TSV, AIDA, linked WikiANN or WNED")


def _with_ids(documents: list[Document], kb: KnowledgeBase) -> list[Document]:
    cells = [mention.entity.split("\t") for mention in _mentions(documents) if mention.entity]
    rows = kb.pack.rows_of_titles({_title(cell) for own in cells for cell in own})
    # WikiANN gives several cells. The English titles are the column that names the most entities.
    known = [
        len({_title(own[column]) for own in cells if column < len(own)} & rows.keys())
        for column in range(max(map(len, cells), default=1))
    ]
    column = max(reversed(range(len(known))), key=known.__getitem__)
    if len(known) > 1 and not known[column]:
        raise UnreadableError("no column holds titles that the knowledge base has (see --kb)")

    def resolve(mention: Mention) -> Mention:
        own = (mention.entity or "").split("\t")
        title = _title(own[column]) if column < len(own) else ""
        if title in ("", "None", "NIL"):
            return replace(mention, entity=None)
        if title not in rows:
            return replace(mention, entity=ABSENT + title)
        entity = kb.pack.entity_at(rows[title])
        kind = entity.type if mention.type == "MISC" and entity.type else mention.type
        return replace(mention, entity=entity.id, type=kind)

    return [
        replace(
            document,
            articles=tuple(
                replace(article, mentions=tuple(map(resolve, article.mentions)))
                for article in document.articles
            ),
        )
        for document in documents
    ]


def _title(written: str) -> str:
    """As Wikipedia stores it: with spaces, and a capital first."""
    title = written.replace("_", " ").strip()
    return title[:1].upper() + title[1:]


def _mentions(documents: Sequence[Document]) -> Iterator[Mention]:
    return (m for document in documents for article in document.articles for m in article.mentions)
