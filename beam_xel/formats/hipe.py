"""HIPE TSV: annotated historical text, one token a row."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from beam_xel.document import Article, Document, EntityType, Mention, MentionType
from beam_xel.errors import UnreadableError

_TAG, _LINK, _FLAGS = "NE-COARSE-LIT", "NEL-LIT", "MISC"
_METADATA = re.compile(r"#\s*(?:\w+:)?(\w+)\s*=\s*(.*)")
_DATE = re.compile(r"\d{4}(-\d\d){0,2}")
_BASIC_TYPES: dict[str, EntityType] = {"per": "PER", "pers": "PER", "loc": "LOC", "org": "ORG"}
_TYPES: dict[str, EntityType] = {
    **_BASIC_TYPES,
    **dict.fromkeys(("place", "location", "gpe", "building", "street"), "LOC"),
    **dict.fromkeys(("organisation", "organization"), "ORG"),
    "person": "PER",
}
# The data sets name the types differently, and a scorer wants each one's own names.
_LOWER_CASE_SETS = {"hipe2020", "letemps", "ajmc"}
_LOWER_CASE_TAGS = {"PER": "pers", "LOC": "loc", "ORG": "org"}


@dataclass
class _Section:
    """The rows of one document."""

    metadata: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[int, dict[str, str]]] = field(default_factory=list)  # with line numbers


@dataclass(frozen=True)
class HipeFile:
    documents: list[Document]  # one article each, with the file's own mentions
    _lines: list[str]
    _sections: list[_Section]

    def with_predictions(self, annotated: Sequence[Document]) -> str:
        """The same rows, with the tags and links of `annotated` and no other annotation."""
        lines = list(self._lines)
        for section, document in zip(self._sections, annotated, strict=True):
            mentions = document.articles[0].mentions
            ends = [mention.end for mention in mentions]
            names = _spellings(section)
            previous = None
            for (line, row), (start, end) in zip(section.rows, _join(section)[1], strict=True):
                cells = {
                    column: cell if column in ("TOKEN", _FLAGS) else "_"
                    for column, cell in row.items()
                }
                cells[_TAG] = "O"
                at = bisect_right(ends, start)
                if at < len(mentions) and mentions[at].start < end:
                    mention = mentions[at]
                    prefix = "I" if at == previous else "B"
                    name = mention.tag or mention.type
                    cells[_TAG] = f"{prefix}-{names.get(name, name)}"
                    cells[_LINK] = mention.entity or "NIL"
                    previous = at
                lines[line] = "\t".join(cells[column] for column in row)
        return "\n".join(lines) + "\n"


def is_hipe(text: str) -> bool:
    return text[:100].upper().startswith(f"TOKEN\t{_TAG}")


def read_hipe(text: str, name: str) -> HipeFile:
    lines = [line.rstrip(" ") for line in re.split(r"\r\n?|\n", text.rstrip("\r\n"))]
    sections = list(_read_sections(lines))
    documents = [_document(section, name, number) for number, section in enumerate(sections, 1)]
    return HipeFile(documents, lines, sections)


def _read_sections(lines: list[str]) -> Iterator[_Section]:
    columns = lines[0].upper().split("\t")
    if not {"TOKEN", _TAG, _LINK} <= set(columns):
        raise UnreadableError(f"the first line must name the columns TOKEN, {_TAG} and {_LINK}")
    section, pending = _Section(), dict[str, str]()
    for number, line in enumerate(lines[1:], 1):
        cells = line.split("\t")
        # A spreadsheet pads comments with tabs.
        if len(cells) == len(columns) and cells[0] and any(cells[1:]):
            if "document_id" in pending and section.rows:
                yield section
                section = _Section()
            section.metadata |= pending
            pending.clear()
            section.rows.append((number, dict(zip(columns, cells, strict=True))))
        elif found := _METADATA.match(line):
            pending[found[1]] = found[2].strip()
        elif line.strip() and not line.startswith("#"):
            raise UnreadableError(f"line {number + 1} has {len(cells)} columns, not {len(columns)}")
    if section.rows:
        yield section


def _join(section: _Section) -> tuple[str, list[tuple[int, int]]]:
    """The running text with hyphenation joined, and each row's span in it."""
    pieces, spans, length = [], [], 0
    tokens = [row["TOKEN"] for _, row in section.rows]
    # NewsEye writes line ends as no space, and in these languages marks no hyphenation.
    metadata = section.metadata
    unmarked = metadata.get("dataset") == "newseye" and metadata.get("language") in ("fi", "sv")
    for (_, row), token, after in zip(section.rows, tokens, [*tokens[1:], " "], strict=True):
        attached = "NoSpaceAfter" in row.get(_FLAGS, "")
        if token[-1] == "¬" or (unmarked and attached and token[-1] in "-=" and after[0].islower()):
            token, attached = token[:-1], True
        elif after[0].isalpha() and (token[-1].isalpha() or token[-1] in ".,;!?"):
            attached = False
        pieces.append(token if attached else token + " ")
        spans.append((length, length + len(token)))
        length += len(pieces[-1])
    return "".join(pieces).rstrip(), spans


def _document(section: _Section, name: str, number: int) -> Document:
    text, spans = _join(section)
    metadata = section.metadata
    mentions = tuple(
        mention for mention in _mentions(section, spans) if mention.end > mention.start
    )
    date = _DATE.match(metadata.get("date", ""))
    return Document(
        key=metadata.get("document_id", f"{name}/{number}"),
        collection=metadata.get("dataset", name),
        articles=(Article("text", text, language=metadata.get("language"), mentions=mentions),),
        source=name,
        date=date[0] if date else None,
        word_count=len(text.split()),
    )


def _mentions(section: _Section, spans: list[tuple[int, int]]) -> list[Mention]:
    """A mention has confidence 0 where the file gives it neither a link nor NIL."""
    mentions: list[Mention] = []
    open_name = ""
    for (_, row), (start, end) in zip(section.rows, spans, strict=True):
        prefix, _, name = row[_TAG].partition("-")
        if name and prefix.upper() in ("I", "E") and name.lower() == open_name:
            mentions[-1] = replace(mentions[-1], end=end)
        elif name:
            link = row[_LINK].split("|")[0].strip()
            entity = None if link.upper() in ("NIL", "_", "-", "") else link
            tag = None if name.lower() in _BASIC_TYPES else name
            kind: MentionType = _TYPES.get(name.lower(), "MISC")
            is_stated = entity or link.upper() == "NIL"
            mentions.append(Mention(start, end, kind, entity, 1.0 if is_stated else 0.0, tag))
        open_name = name.lower()
    return mentions


def _spellings(section: _Section) -> dict[str, str]:
    """The file's names for the basic types."""
    dataset = section.metadata.get("dataset")
    names = _LOWER_CASE_TAGS if dataset in _LOWER_CASE_SETS else {}
    used = {row[_TAG][2:] for _, row in section.rows}
    if not dataset and any(name.islower() for name in used):
        names = _LOWER_CASE_TAGS
    return names | {_TYPES[name.lower()]: name for name in used if name.lower() in _BASIC_TYPES}
