"""The WNED sets (ACE2004, AQUAINT, MSNBC, CWEB, WIKI): texts, with offsets and Wikipedia titles."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec
from lxml import etree

from beam_xel.document import Article, Document, Mention
from beam_xel.errors import UnreadableError
from beam_xel.evaluation.titled_rows import as_document
from beam_xel.formats.text import decode

WNED = "wned"
# Some published offsets count bytes, or entities such as &amp;, so a name may lie beside its own.
_FARTHEST = 500


class _Name(msgspec.Struct):
    start: int
    mention: str
    gold: str | None


class _Text(msgspec.Struct):
    id: str
    text: str
    mentions: list[_Name]


def read_json_lines(text: str, name: str) -> list[Document]:
    documents = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                record = msgspec.json.decode(line, type=_Text)
            except msgspec.DecodeError as error:
                raise UnreadableError(f"line {number}: {error}") from error
            documents.append(_document(record.id, record.text, record.mentions, name))
    return documents


def read_xml(text: str, path: Path) -> list[Document]:
    """The annotations as published. The texts are in the folder RawText beside them."""
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False)
    try:
        listed = [
            (element.get("docName", ""), list(map(_name, element.iter("annotation"))))
            for element in etree.fromstring(text.lstrip().encode(), parser).iter("document")
        ]
    except (etree.XMLSyntaxError, ValueError) as error:
        raise UnreadableError(f"it is not WNED's XML ({error})") from error
    documents = []
    for key, names in listed:
        if Path(key).name != key or not (raw := path.parent / "RawText" / key).is_file():
            raise UnreadableError(f"the folder RawText beside it lacks the text {key!r}")
        content = decode(raw.read_bytes()).replace("&amp;", "&")
        documents.append(_document(key, content, names, path.name))
    return documents


def _name(annotation: etree._Element) -> _Name:
    start, surface, title = (
        annotation.findtext(tag, "") for tag in ("offset", "mention", "wikiName")
    )
    return _Name(int(start), surface, title)


def _document(key: str, text: str, names: Iterable[_Name], source: str) -> Document:
    """A name that the text doesn't hold near its offset is left out."""
    mentions = []
    for name in names:
        around = max(name.start - _FARTHEST, 0), name.start + len(name.mention) + _FARTHEST
        if text.startswith(name.mention, name.start):
            starts = [name.start]
        else:
            starts = [
                m.start() for m in re.compile(re.escape(name.mention)).finditer(text, *around)
            ]
        if starts and name.mention.strip():
            start = min(starts, key=lambda at: abs(at - name.start))
            mentions.append(Mention(start, start + len(name.mention), "MISC", name.gold))
    mentions.sort(key=lambda mention: (mention.start, mention.end))
    return as_document(
        key, WNED, source, Article("text", text, language="en", mentions=tuple(mentions))
    )
