"""Reads and writes ALTO's named-entity tags.

A String's row is its place among all those of its file.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.sax.saxutils import quoteattr

from beam_xel.document import MentionType
from beam_xel.errors import UnreadableError
from beam_xel.formats.alto_version import at_least_2_1
from beam_xel.formats.editing import ATTRIBUTES, NOT_TAGS, attributes_of, edited, with_attribute
from beam_xel.formats.markup import Element, drop_namespaces, parse_xml

_OUR_ID = re.compile(r"XEL_\d+")
_NOT_IN_XML = "[\x00-\x1f\ud800-\udfff\ufffe\uffff]"
_TYPES: dict[MentionType, re.Pattern[str]] = {
    "PER": re.compile(r"per", re.IGNORECASE),
    "LOC": re.compile(r"loc|place|geo", re.IGNORECASE),
    "ORG": re.compile(r"org|corp", re.IGNORECASE),
    "MISC": re.compile(r"misc", re.IGNORECASE),
}
_MARKUP = re.compile(
    rf"{NOT_TAGS}|<(?P<end>/?)(?P<prefix>[\w.-]+:|)"
    rf"(?P<name>String|NamedEntityTag|Tags|ReadingOrder|Layout){ATTRIBUTES}\s*(?P<empty>/?)>"
    r"(?P<newline>\r?\n|)",
    re.ASCII | re.DOTALL,
)


@dataclass(frozen=True)
class Tag:
    rows: Sequence[int]
    type: MentionType
    label: str  # the name as printed
    uri: str | None = None
    description: str | None = None
    subtype: str | None = None  # written after the type: `LOC.BUILDING`


def read_tags(data: bytes) -> dict[int, tuple[str, MentionType, str | None]]:
    """The id, type and subtype of the tag on each row that is part of a name."""
    root = drop_namespaces(parse_xml(data))
    types = {
        tag.get("ID"): (type, _subtype(tag))
        for tag in root.iter("NamedEntityTag")
        for type, names in _TYPES.items()
        if names.match(tag.get("TYPE") or tag.get("ID", ""))  # some say it in the id alone
    }
    return {
        row: (id, *types[id])
        for row, string in enumerate(root.iterfind(".//Page//String"))
        for id in reversed(string.get("TAGREFS", "").split())
        if id in types
    }


def _subtype(tag: Element) -> str | None:
    is_ours = _OUR_ID.fullmatch(tag.get("ID", ""))
    return (is_ours and tag.get("TYPE", "").partition(".")[2]) or None


def write_tags(data: bytes, tags: Sequence[Tag]) -> bytes:
    """The file with `tags` in place of an earlier run's, in a version that allows them."""
    editor = _Editor(tags, "\r\n" if b"\r" in data else "\n")
    tagged = edited(data, lambda text: _MARKUP.sub(editor.edit, text))
    string_count = len(parse_xml(data).findall(".//{*}Page//{*}String"))
    if editor.row != string_count or not editor.has_tags:
        raise UnreadableError("its words aren't all plain String elements, so tags can't be added")
    return edited(tagged, at_least_2_1) if tags else tagged


class _Editor:
    def __init__(self, tags: Sequence[Tag], newline: str) -> None:
        self.row = 0
        self.has_tags = False
        self._newline = newline
        self._tags = {f"XEL_{number}": tag for number, tag in enumerate(tags, 1)}
        self._ids_by_row: dict[int, list[str]] = {}
        for id, tag in self._tags.items():
            for row in tag.rows:
                self._ids_by_row.setdefault(row, []).append(id)

    def edit(self, markup: re.Match[str]) -> str:
        name, prefix = markup["name"], markup["prefix"]
        if name == "String" and not markup["end"]:
            self.row += 1
            return _with_references(markup[0], self._ids_by_row.get(self.row - 1, []))
        if name == "NamedEntityTag" and markup["empty"]:
            return "" if _OUR_ID.fullmatch(attributes_of(markup[0]).get("ID", "")) else markup[0]
        is_place = name in ("ReadingOrder", "Layout") or markup["end"] or markup["empty"]
        if self.has_tags or name in (None, "String", "NamedEntityTag") or not is_place:
            return markup[0]

        self.has_tags = True
        elements = "".join(_element(prefix, *tag) + self._newline for tag in self._tags.items())
        if markup["end"] or not elements:
            return elements + markup[0]
        own = markup["attributes"] if name == "Tags" else ""
        section = f"<{prefix}Tags{own}>{self._newline}{elements}</{prefix}Tags>"
        return section + (markup["newline"] if name == "Tags" else self._newline + markup[0])


def _with_references(string: str, ids: list[str]) -> str:
    if not ids and "XEL_" not in string:
        return string
    attributes = attributes_of(string)
    name = next((name for name in attributes if name.endswith(":TAGREFS")), "TAGREFS")
    kept = [id for id in attributes.get(name, "").split() if not _OUR_ID.fullmatch(id)]
    return with_attribute(string, name, " ".join(kept + ids) or None)


def _element(prefix: str, id: str, tag: Tag) -> str:
    values = {
        "ID": id,
        "TYPE": f"{tag.type}.{tag.subtype}" if tag.subtype else tag.type,
        "LABEL": tag.label,
        "DESCRIPTION": tag.description,
        "URI": tag.uri,
    }
    attributes = "".join(
        f" {name}={quoteattr(re.sub(_NOT_IN_XML, ' ', value))}"
        for name, value in values.items()
        if value is not None
    )
    return f"<{prefix}NamedEntityTag{attributes}/>".encode("ascii", "xmlcharrefreplace").decode()
