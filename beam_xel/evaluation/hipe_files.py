"""Compares the rows of two HIPE TSV files, by the rules of the HIPE scorer.

The rows are read here, and not as documents: a system's file may tag any column, list several
links, or link what it doesn't tag.
"""

import logging
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, pairwise, zip_longest
from pathlib import Path

from beam_xel.errors import BeamXelError
from beam_xel.evaluation.annotated import read_text
from beam_xel.evaluation.pairing import Pairing, Span

TAGS, LINKS = "NE-COARSE-LIT", "NEL-LIT"
_EMPTY = ("", "_", "-")

logger = logging.getLogger(__name__)


class _Rows:
    def __init__(self, path: Path) -> None:
        self.path = path
        header, *lines = re.split(r"\r\n?|\n", read_text(path))
        self._columns = [name.strip().upper() for name in header.split("\t")]
        if self._columns[0] != "TOKEN":
            raise BeamXelError(f"{path} is not HIPE TSV, whose first line is TOKEN, {TAGS}, ...")
        self.rows: list[tuple[int, list[str]]] = []  # with line numbers
        self.document_starts = {0}
        for number, line in enumerate(lines, 2):
            cells = line.split("\t")
            if line.startswith("#") and "document_id" in line:
                self.document_starts.add(len(self.rows))
            elif cells[0].strip() and "#" not in cells[0]:
                self.rows.append((number, cells))

    def column(self, name: str) -> list[str]:
        if name not in self._columns:
            raise BeamXelError(f"{self.path} has no column {name}. Name it in the first line.")
        at = self._columns.index(name)
        for number, cells in self.rows:
            if len(cells) <= at:
                raise BeamXelError(f"{self.path}, line {number} lacks {name}. Part cells by tabs.")
        return [cells[at].strip().upper() for _, cells in self.rows]


class Comparison:
    """A gold file and a system's, with the same tokens. The gold says where documents begin."""

    def __init__(self, gold: Path, predicted: Path) -> None:
        self._gold, self._predicted = _Rows(gold), _Rows(predicted)
        for own, other in zip_longest(self._gold.rows, self._predicted.rows):
            if not own or not other or own[1][0] != other[1][0]:
                raise BeamXelError(
                    f"The files differ in their tokens: {gold} {_describe(own)}, but {predicted} "
                    f"{_describe(other)}. `beam-xel link --format hipe` keeps a file's rows."
                )
        starts = sorted({*self._gold.document_starts, len(self._gold.rows)})
        self._documents = [slice(*ends) for ends in pairwise(starts)]

    @property
    def has_gold_links(self) -> bool:
        return any(cell not in _EMPTY for cell in self._gold.column(LINKS))

    @property
    def lists_several_links(self) -> bool:
        return any("|" in cell for cell in self._predicted.column(LINKS))

    def recognition(self, column: str = TAGS, tagset: Collection[str] = ()) -> Pairing:
        """A predicted type that is in neither the gold nor the tag set doesn't count."""
        gold, predicted = (
            [_tagged(tags[document]) for document in self._documents]
            for tags in (self._gold.column(column.upper()), self._predicted.column(column.upper()))
        )
        types = {span[2][0] for spans in gold for span in spans} | set(map(str.upper, tagset))
        if others := {span[2][0] for spans in predicted for span in spans} - types:
            logger.warning(
                "Not scored, as the gold has no such type: %s", ", ".join(sorted(others))
            )
        return Pairing(gold, ([s for s in spans if s[2][0] in types] for spans in predicted))

    def linking(
        self,
        best: int = 1,
        *,
        with_nil: bool = True,
        by_runs: bool = False,
        same_as: Mapping[str, str] | None = None,
    ) -> Pairing:
        """Any of the `best` first links may be right. `by_runs` takes spans from links alone."""
        main = same_as or {}

        def spans(rows: _Rows, is_gold: bool) -> Iterator[list[Span]]:
            tags, cells = rows.column(TAGS), rows.column(LINKS)
            links = [tuple(main.get(link, link) for link in cell.split("|")) for cell in cells]
            for at in self._documents:
                found = _runs(links[at]) if by_runs else _linked(tags[at], links[at], is_gold)
                yield [
                    (start, end, own[: 1 if is_gold else best])
                    for start, end, own in found
                    if own[0] not in _EMPTY and (with_nil or own[0] != "NIL")
                ]

        return Pairing(spans(self._gold, True), spans(self._predicted, False))


def read_mapping(path: Path) -> dict[str, str]:
    """HIPE's table for relaxed linking: on each line a main id, then those that count as it."""
    lines = (re.findall(r"Q\d+", line) for line in read_text(path).splitlines())
    if not (mapping := {other: ids[0] for ids in lines for other in ids[1:]}):
        raise BeamXelError(f"{path} maps no ids. A line needs a QID, then those that count as it.")
    return mapping


def _tagged(tags: Sequence[str]) -> list[Span]:
    """A mention begins at B-, and wherever the type changes."""
    spans: list[Span] = []
    for at, tag in enumerate(tags):
        if kind := tag[2:]:
            if spans and spans[-1][1:] == (at, (kind,)) and tag[0] != "B":
                spans[-1] = (spans[-1][0], at + 1, (kind,))
            else:
                spans.append((at, at + 1, (kind,)))
    return spans


def _linked(tags: Sequence[str], links: Sequence[tuple[str, ...]], is_gold: bool) -> Iterator[Span]:
    """A change of link splits a predicted mention. A linked token outside one stands alone."""
    for start, end, _ in _tagged(tags):
        yield from [(start, end, links[start])] if is_gold else _runs(links[start:end], start)
    yield from ((at, at + 1, links[at]) for at, tag in enumerate(tags) if not tag[2:])


def _runs(links: Sequence[tuple[str, ...]], start: int = 0) -> Iterator[Span]:
    for own, run in groupby(links):
        end = start + len(list(run))
        yield start, end, own
        start = end


def _describe(row: tuple[int, list[str]] | None) -> str:
    return f"has {row[1][0][:40]!r} on line {row[0]}" if row else "has ended"
