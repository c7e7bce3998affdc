"""HIPE TSV: annotated historical text, one token a row."""

import re
from bisect import bisect_right
from collections import defaultdict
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
_PART_OF_A_TYPE = ("building", "street")
# The data sets name the types differently, and a scorer wants each one's own names.
_TAG_SETS = {
    "hipe2020": ("pers", "loc", "org", "prod", "time"),
    "letemps": ("pers", "loc", "org"),
    "ajmc": ("pers", "loc", "work", "scope", "object", "date"),
    "newseye": ("PER", "LOC", "ORG", "HumanProd"),
    "sonar": ("PER", "LOC", "ORG"),
    "topres19th": ("LOC", "BUILDING", "STREET"),
}
_SYNONYMS = {"humanprod": "prod", "date": "time"}
_WIKIDATA_PAGE = re.compile(r"https?://www\.wikidata\.org/\w+/")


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
        lines = [self._lines[0].rstrip(" "), *self._lines[1:]]
        used: dict[str | None, set[str]] = defaultdict(set)
        for section in self._sections:
            used[_tag_set(section)] |= {_split_tag(row)[1] for _, row in section.rows} - {""}
        for section, document in zip(self._sections, annotated, strict=True):
            tag_set = _tag_set(section)
            named = [
                (mention, name)
                for mention in document.articles[0].mentions
                if (name := _spelled(mention, tag_set, used[tag_set]))
            ]
            ends = [mention.end for mention, _ in named]
            previous = None
            for (line, row), (start, end) in zip(section.rows, _join(section)[1], strict=True):
                cells = {
                    column: cell if column in ("TOKEN", _FLAGS) else "_"
                    for column, cell in row.items()
                }
                cells[_TAG] = "O"
                at = bisect_right(ends, start)
                if at < len(named) and named[at][0].start < end:
                    mention, name = named[at]
                    cells[_TAG] = f"{'I' if at == previous else 'B'}-{name}"
                    cells[_LINK] = mention.entity or "NIL"
                    previous = at
                lines[line] = "\t".join(cells[column] for column in row)
        return "\n".join(lines) + "\n"


def is_hipe(text: str) -> bool:
    return text[:100].upper().startswith(f"TOKEN\t{_TAG}")


def read_hipe(text: str, name: str) -> HipeFile:
    lines = re.sub(r"\r\n?", "\n", text).removesuffix("\n").split("\n")
    sections = list(_read_sections(lines))
    documents = [_document(section, name, number) for number, section in enumerate(sections, 1)]
    return HipeFile(documents, lines, sections)


def _read_sections(lines: list[str]) -> Iterator[_Section]:
    columns = lines[0].rstrip(" ").upper().split("\t")
    if not {"TOKEN", _TAG, _LINK} <= set(columns):
        raise UnreadableError(
            f"the first line must name the columns TOKEN, {_TAG} and {_LINK}, which may hold `_`"
        )
    section, pending = _Section(), dict[str, str]()
    for number, line in enumerate(lines[1:], 1):
        cells = line.rstrip(" ").split("\t")
        if is_hipe(line):  # Files that were joined repeat their first line.
            continue
        # A spreadsheet pads comments with tabs.
        is_comment = line.startswith("#") and not any(cells[1:])
        if len(cells) == len(columns) and cells[0] and not is_comment:
            if "document_id" in pending and section.rows:
                yield section
                section = _Section()
            section.metadata |= pending
            pending.clear()
            section.rows.append((number, dict(zip(columns, cells, strict=True))))
        elif found := _METADATA.match(line):
            pending[found[1]] = found[2].strip()
        elif line.strip() and not line.startswith("#"):
            fault = f"{len(cells)} columns, not {len(columns)}" if cells[0] else "no token"
            raise UnreadableError(f"line {number + 1} has {fault}")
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
        place=metadata.get("place_publication") or metadata.get("publication_place"),
        word_count=len(text.split()),
    )


def _mentions(section: _Section, spans: list[tuple[int, int]]) -> list[Mention]:
    """A mention has confidence 0 where the file gives it neither a link nor NIL."""
    mentions: list[Mention] = []
    open_name = ""
    for (_, row), (start, end) in zip(section.rows, spans, strict=True):
        prefix, name = _split_tag(row)
        if name and prefix in ("I", "E", "L") and name.lower() == open_name:
            mentions[-1] = replace(mentions[-1], end=end)
        elif name:
            link = _WIKIDATA_PAGE.sub("", row[_LINK].split("|")[0].strip())
            entity = None if link.upper() in ("NIL", "_", "-", "") else link
            tag = None if name.lower() in _BASIC_TYPES else name
            kind: MentionType = _TYPES.get(name.lower(), "MISC")
            is_stated = entity or link.upper() == "NIL"
            mentions.append(Mention(start, end, kind, entity, 1.0 if is_stated else 0.0, tag))
        open_name = name.lower()
    return mentions


def _split_tag(row: dict[str, str]) -> tuple[str, str]:
    prefix, _, name = row[_TAG].strip().partition("-")
    return prefix.upper(), name


def _tag_set(section: _Section) -> str | None:
    """The data set's name. HIPE-2020's own releases give none, but link each line to its scan."""
    is_2020 = "segment_iiif_link" in section.metadata
    return section.metadata.get("dataset", "hipe2020" if is_2020 else None)


def _spelled(mention: Mention, tag_set: str | None, used: set[str]) -> str | None:
    """The data set's name for a mention's type, or None if it is known to have no such type."""
    if mention.tag in used:
        return mention.tag
    known = _TAG_SETS.get(tag_set or "", ())
    names = [*sorted(used), *known]
    by_meaning = {_meaning(name): name for name in reversed(names)}
    if found := by_meaning.get(_meaning(mention.tag or mention.type)):
        return found
    if known:
        return by_meaning.get(mention.type)
    if mention.tag or mention.type == "MISC":
        return mention.tag
    if names and all(name.islower() for name in names):
        return by_meaning.get(mention.type, mention.type.lower().replace("per", "pers"))
    return by_meaning.get(mention.type, mention.type)


def _meaning(name: str) -> str:
    name = name.lower()
    return name if name in _PART_OF_A_TYPE else _TYPES.get(name) or _SYNONYMS.get(name, name)
