"""Reads passages that we wrote, with their names and links marked inline."""

import re
from pathlib import Path
from typing import cast

from beam_xel.document import Article, Document, EntityType, Mention

INFLECTED = Path(__file__).with_name("inflected")
_HEAD = re.compile(r"(\d{4}|)\|([^|]*)\|")
_MARKED = re.compile(r"\[(PER|LOC|ORG) ([^\]|]+)(?:\|(Q\d+))?\]")


def read_folder(folder: Path) -> dict[str, list[Document]]:
    """A file for each language, with a passage on each line."""
    return {
        path.stem: [read_marked(line, path.stem) for line in path.read_text("utf-8").splitlines()]
        for path in sorted(folder.glob("*.txt"))
    }


def read_marked(line: str, language: str) -> Document:
    """A passage written as `1850|Leeds|He left [LOC York|Q42462] with [PER Mr. Gee].`"""
    head = _HEAD.match(line)
    text, *rest = _MARKED.split(line[head.end() if head else 0 :])
    mentions = []
    for kind, name, link, after in zip(*(rest[at::4] for at in range(4)), strict=True):
        mentions.append(Mention(len(text), len(text) + len(name), cast(EntityType, kind), link))
        text += name + after
    article = Article("text", text, language=language, mentions=tuple(mentions))
    date, place = head.groups() if head else (None, None)
    return Document(line[:80], "written", (article,), date=date or None, place=place or None)
