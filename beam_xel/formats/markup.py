"""Tells formats apart by their content, and parses XML without reaching outside the file."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

from lxml import etree

from beam_xel.errors import UnreadableError

Format = (
    Literal["ALTO", "PAGE", "hOCR", "METS", "DIDL", "MODS", "MARC", "Dublin Core"]
    | Literal["FineReader", "DjVu", "TEI", "other"]  # these aren't read
)
Element = Any  # lxml's stubs type paths and attributes too loosely to be of use

# Not `collect_ids=False`: with it, libxml2 loads outside DTDs in spite of `load_dtd`.
_PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "recover": True,
    "remove_blank_text": True,
    "remove_comments": True,
    "remove_pis": True,
}
_CHUNK = 1 << 15
_ROOTS: dict[bytes, Format] = {b"alto": "ALTO", b"pcgts": "PAGE", b"mets": "METS", b"didl": "DIDL"}
_UNREAD_ROOTS: dict[bytes, Format] = {
    b"djvuxml": "DjVu",
    b"tei": "TEI",
    b"tei.2": "TEI",
    b"teicorpus": "TEI",
}
# A catalogue record in a file of its own is known by an element near its top.
_RECORDS: dict[bytes, Format] = {
    b"mods": "MODS",
    b"leader": "MARC",
    b"controlfield": "MARC",
    b"dc": "Dublin Core",
}
# Slips that leave no doubt: a blank line before the declaration, and one that says UTF-16 in ASCII.
_SLIP_AT_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s*<\?xml[^>]*utf-16[^>]*>|\s+(?=<\?xml))", re.IGNORECASE
)
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_START_TAG = re.compile(rb"<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)[\s/>]")
_HOCR_PAGE = re.compile(rb"class=[\"']ocr_page\b")
_HOCR_MARK = re.compile(rb"ocr-system|ocr-capabilities|\bocrx?_(?:page|line|word)\b")


def format_of(head: bytes) -> Format | None:
    """The format of a file that begins so; None if no element begins there."""
    # Without its zero bytes, the markup of a UTF-16 file reads as ASCII.
    head = _COMMENT.sub(b"", head.replace(b"\0", b""))
    names = (tag[1].lower() for tag in _START_TAG.finditer(head))
    root = next(names, None)
    if root is None:
        return None
    if root == b"oai-pmh":  # the envelope in which libraries' servers hand out their records
        root = next((name for name in names if name in _ROOTS), root)
    if root in (b"html", b"body", b"div") and _HOCR_MARK.search(head):
        return "hOCR"
    if root == b"document" and b"FineReader" in head:
        return "FineReader"
    if root == b"metadata" and {b"title", b"identifier"} <= set(names):
        return "Dublin Core"  # its elements, in a wrapper of the producer's own
    if root in (b"collection", b"record", b"modscollection"):
        root = next((name for name in islice(names, 2) if name in _RECORDS), root)
    return _ROOTS.get(root) or _UNREAD_ROOTS.get(root) or _RECORDS.get(root, "other")


def has_several_pages(head: bytes) -> bool:
    """Whether hOCR that begins so goes on to a second page."""
    return len(_HOCR_PAGE.findall(head.replace(b"\0", b""))) > 1


def parse_xml(data: bytes) -> Element:
    """The root element."""
    *_, root = stream_xml(data, ())
    return root


def stream_xml(data: bytes, tags: Sequence[str]) -> Iterator[Element]:
    """Each element of these tags as soon as it ends, and last the root."""
    if slip := _SLIP_AT_START.match(data):
        data = data[slip.end() :]
    # An undeclared prefix loses nothing, so the parser may go on; any other fault ends it here.
    parser: Any = etree.XMLPullParser(("end",) if tags else (), tag=tags or None, **_PARSER_OPTIONS)
    try:
        for start in range(0, len(data), _CHUNK):
            parser.feed(data[start : start + _CHUNK])
            _check(parser)
            for _, element in parser.read_events():
                yield element
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"not well-formed XML: {error.msg}") from error
    _check(parser)
    if root is None:
        raise UnreadableError("not well-formed XML: it holds no element")
    yield from (element for _, element in parser.read_events())
    yield root


def _check(parser: Any) -> None:
    for fault in parser.feed_error_log:
        if fault.level_name != "WARNING" and fault.domain_name not in ("NAMESPACE", "VALID"):
            message = " ".join(fault.message.split())
            raise UnreadableError(f"not well-formed XML: {message} (line {fault.line})")


@lru_cache(maxsize=1000)
def _local_name(name: str) -> str:
    bare = name.rpartition("}")[2].rpartition(":")[2]
    return bare if re.fullmatch(r"[A-Za-z_][\w.-]*", bare, re.ASCII) else "_"


def drop_namespaces(root: Element) -> Element:
    """Leave every tag and attribute its local name, so that one path fits all versions."""
    for element in root.iter(etree.Element):
        element.tag = _local_name(element.tag)
        if ":" in "".join(element.keys()):
            for name, value in element.items():
                element.set(_local_name(name), value)
    return root


def text_of(element: Element | None) -> str:
    """All the text inside, with its white space collapsed."""
    return "" if element is None else " ".join("".join(element.itertext()).split())
