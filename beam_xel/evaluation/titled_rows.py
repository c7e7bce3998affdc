"""AIDA-CoNLL and linked WikiANN: a token a row, with links as English Wikipedia titles."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from beam_xel.document import MENTION_TYPES, Article, Document, Mention, MentionType
from beam_xel.errors import UnreadableError

AIDA = "aida-conll"
_AIDA_START = re.compile(r"-DOCSTART- \((\d+(testa|testb)?)")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_WIKIANN_ROW = re.compile(r"[^ \t]+[ \t](.*[ \t])?(O|[BI]-[A-Z]+)\s*")
_WIKIANN_LANGUAGE = re.compile(r"wikiann-([a-z]{2})\b")
_TYPES: dict[str, MentionType] = {**{name: name for name in MENTION_TYPES}, "GPE": "LOC"}
_TRAINING_PERCENT = 70

_Line = tuple[int, str]  # with its number


class _Token(NamedTuple):
    text: str
    type: MentionType | None = None
    begins: bool = False
    link: str | None = None


def read_aida(text: str, name: str, part: str) -> list[Document]:
    """A name's row is the token, B or I, the whole name, and its YAGO2 entity or --NME--."""
    sections: list[tuple[re.Match[str], list[_Line]]] = []
    for number, line in _lines(text):
        if start := _AIDA_START.match(line):
            sections.append((start, []))
        elif sections:
            sections[-1][1].append((number, line))
    parts = [start[2] or "train" for start, _ in sections]
    wanted = "testb" if part == "test" else part
    if wanted not in (*parts, "all"):
        raise UnreadableError(f"it has no part {wanted}, only {', '.join(dict.fromkeys(parts))}")
    documents = []
    for (start, lines), own in zip(sections, parts, strict=True):
        if wanted in (own, "all"):
            sentences = (map(_aida_token, sentence) for sentence in _sentences(lines))
            documents.append(as_document(start[1], AIDA, name, _article(sentences, "en")))
    return documents


def is_wikiann(start: str) -> bool:
    return bool(_WIKIANN_ROW.fullmatch(start.partition("\n")[0]))


def read_wikiann(text: str, name: str, part: str) -> list[Document]:
    """A document a sentence. A link is the cells between token and tag, joined by tabs."""
    if part not in ("train", "test", "all"):
        raise UnreadableError(f"it has no part {part}, only train and test")
    language = found[1] if (found := _WIKIANN_LANGUAGE.search(name)) else None
    documents, has_links = [], False
    for lines in _sentences(_lines(text)):
        article = _article([map(_wikiann_token, lines)], language)
        has_links = has_links or any(mention.entity for mention in article.mentions)
        # By content, because sentences repeat, and a repeat must not cross into the test part.
        is_training = zlib.crc32(article.text.encode()) % 100 < _TRAINING_PERCENT
        if part in ("all", "train" if is_training else "test"):
            documents.append(as_document(f"{name}/{lines[0][0]}", "wikiann", name, article))
    if not has_links:
        raise UnreadableError("it has tags but no links; use Pan et al.'s own WikiANN files")
    return documents


def as_document(key: str, collection: str, source: str, article: Article) -> Document:
    words = len(article.text.split())
    return Document(key, collection, (article,), source=source, word_count=words)


def _aida_token(line: _Line) -> _Token:
    number, row = line
    token, *cells = row.split("\t")
    if not cells:
        return _Token(token)
    if len(cells) < 3 or cells[0] not in ("B", "I"):
        raise UnreadableError(f"line {number} is not a token, B or I, a name and an entity")
    title = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cells[2])
    if len(cells) > 3 and "/wiki/" in cells[3]:
        title = unquote(cells[3].partition("/wiki/")[2])
    return _Token(token, "MISC", cells[0] == "B", None if title == "--NME--" else title)


def _wikiann_token(line: _Line) -> _Token:
    number, row = line
    if not _WIKIANN_ROW.fullmatch(row):
        raise UnreadableError(f"line {number} does not run from a token to a tag such as B-LOC")
    token, *cells, tag = row.split("\t" if "\t" in row else " ")
    if tag == "O":
        return _Token(token)
    return _Token(token, _TYPES.get(tag[2:], "MISC"), tag[0] == "B", "\t".join(cells) or None)


def _article(sentences: Iterable[Iterable[_Token]], language: str | None) -> Article:
    """Tokens parted by spaces, and a sentence a line."""
    pieces: list[str] = []
    mentions: list[Mention] = []
    length = 0
    for sentence in sentences:
        open_type = None
        for token in sentence:
            end = length + len(token.text)
            if token.type and token.type == open_type and not token.begins:
                mentions[-1] = replace(mentions[-1], end=end)
            elif token.type:
                mentions.append(Mention(length, end, token.type, token.link))
            pieces += [token.text, " "]
            open_type, length = token.type, end + 1
        pieces[-1] = "\n"
    return Article("text", "".join(pieces[:-1]), language=language, mentions=tuple(mentions))


def _lines(text: str) -> Iterator[_Line]:
    # Not splitlines: a token may hold a character that Unicode counts as a line break.
    return enumerate((line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text)), 1)


def _sentences(lines: Iterable[_Line]) -> Iterator[list[_Line]]:
    return (list(group) for filled, group in groupby(lines, lambda line: bool(line[1])) if filled)
