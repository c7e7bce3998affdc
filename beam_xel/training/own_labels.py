"""Reads our own training data, all of which is model-labelled.

`sentences/` holds passages written for the purpose. `labels/` holds offsets and links for
passages of public newspaper corpora, whose text is not ours to keep.
"""

import json
import re
import zlib
from pathlib import Path
from typing import cast

from beam_xel.document import Article, Document, EntityType, Mention
from beam_xel.errors import BeamXelError
from beam_xel.evaluation.columns import read_columns

_HEAD = re.compile(r"(\d{4})\|([^|]*)\|")
_MARKED = re.compile(r"\[(PER|LOC|ORG) ([^\]|]+)(?:\|(Q\d+))?\]")
_PLACES = {"europeana_lft": "Bolzano", "europeana_onb": "Vienna", "europeana_sbb": "Berlin"}


def read_written() -> dict[str, list[Document]]:
    """By language. Passages with a date have links too."""
    return {
        path.stem: [read_marked(line, path.stem) for line in path.read_text("utf-8").splitlines()]
        for path in sorted(Path(__file__).with_name("sentences").glob("*.txt"))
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
    return Document(line[:80], "written", (article,), date=date, place=place)


def read_sentences(data: Path, corpus: str) -> list[str]:
    passages = read_columns(data / f"data/ner/{corpus}-all.tsv.gz")
    return ["".join(text for text, _ in passage).strip() for passage in passages]


def read_relabelled(data: Path) -> dict[str, list[Document]]:
    """By corpus. A row of labels names its passage by the range of sentences and a checksum."""
    corpora: dict[str, list[Document]] = {}
    for path in sorted(Path(__file__).with_name("labels").glob("*.jsonl")):
        sentences = read_sentences(data, path.stem)
        name, language = path.stem.split("-")
        for row in map(json.loads, path.read_text().splitlines()):
            text = " ".join(sentences[slice(*row["sentences"])])
            if zlib.crc32(text.encode()) != row["crc32"]:
                raise BeamXelError(f"{path.stem} is not the text that was labelled. Fetch it again.")
            mentions = tuple(Mention(*mention) for mention in row["mentions"])
            article = Article("text", text, language=language, mentions=mentions)
            date, key = row["year"] and str(row["year"]), f"{name}/{row['sentences'][0]}"
            document = Document(key, name, (article,), date=date, place=_PLACES.get(name))
            corpora.setdefault(path.stem, []).append(document)
    return corpora
