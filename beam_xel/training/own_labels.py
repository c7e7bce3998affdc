"""Reads our own training data, all of which is model-labelled.

`sentences/` holds passages written for the purpose. `labels/` holds offsets and links for
passages of public newspaper corpora, whose text is not ours to keep.
"""

import json
import zlib
from pathlib import Path

from beam_xel.document import Article, Document, Mention
from beam_xel.errors import BeamXelError
from beam_xel.evaluation.columns import read_columns
from beam_xel.evaluation.marked import read_folder

_PLACES = {"europeana_lft": "Bolzano", "europeana_onb": "Vienna", "europeana_sbb": "Berlin"}


def read_written() -> dict[str, list[Document]]:
    """By language. Passages with a date have links too."""
    return read_folder(Path(__file__).with_name("sentences"))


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
                raise BeamXelError(
                    f"{path.stem} is not the text that was labelled. Fetch it again."
                )
            mentions = tuple(Mention(*mention) for mention in row["mentions"])
            article = Article("text", text, language=language, mentions=mentions)
            date, key = row["year"] and str(row["year"]), f"{name}/{row['sentences'][0]}"
            document = Document(key, name, (article,), date=date, place=_PLACES.get(name))
            corpora.setdefault(path.stem, []).append(document)
    return corpora
