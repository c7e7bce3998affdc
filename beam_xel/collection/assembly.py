"""Writes out each record's text, and where on the page each of its words stands."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from beam_xel.arrays import Integers, lengths_of, starts_of
from beam_xel.collection.hyphenation import HYPHENS, is_half_of, rejoin, shortens_compound
from beam_xel.document import WORD, Words
from beam_xel.formats.ocr import OcrPage

_NOTHING, _SPACE, _NEWLINE = range(3)
_SEPARATORS = np.array(["", " ", "\n"], object)
_PAGE_FURNITURE = 60  # how many words, such as a running title, may lie between two halves


def assemble(
    pages: Sequence[OcrPage], numbers: Sequence[int], records: Sequence[Integers]
) -> list[tuple[str, Words]]:
    """The text and words of each record, given its rows of `pages` laid end to end."""
    if not records:
        return []
    flow = _Flow(pages, numbers, records)
    flow.join_hyphenated()

    bounds = zip(flow.record_starts.tolist(), map(len, records), strict=True)
    return [flow.record(slice(first, first + count)) for first, count in bounds]


class _Flow:
    """All of a document's words in the order of its records, with the gap before each."""

    def __init__(
        self, pages: Sequence[OcrPage], numbers: Sequence[int], records: Sequence[Integers]
    ) -> None:
        rows = np.concatenate(records)
        lengths = lengths_of([page.texts for page in pages])
        self._rows = rows
        printed = chain.from_iterable(page.texts for page in pages)
        self.texts: list[str] = np.fromiter(printed, object, lengths.sum())[rows].tolist()
        self.record_starts = starts_of(lengths_of(records))
        self.words = words = np.empty(len(rows), WORD)
        words["page"] = np.repeat(numbers, lengths)[rows]
        words["line"] = np.concatenate([page.lines for page in pages])[rows]
        words["box"] = np.concatenate([page.boxes for page in pages]).take(rows, axis=0)
        if (unknown := np.isnan(words["box"])).any():
            words["box"][unknown.any(axis=1)] = np.nan
        words["confidence"] = np.concatenate([page.confidence for page in pages])[rows]

        other_block = _changes(np.concatenate([page.blocks for page in pages])[rows])
        glued = np.concatenate([page.glued for page in pages])[rows]
        self._starts_record = np.zeros(len(rows) + 1, bool)
        self._starts_record[[*self.record_starts, len(rows)]] = True
        new_block = _changes(words["page"]) | other_block | self._starts_record[:-1]
        new_line = new_block | _changes(words["line"])
        self._line_ends = np.flatnonzero(np.append(new_line[1:], True))
        glued &= np.diff(rows, prepend=-2) == 1
        self.gaps = np.where(new_block, _NEWLINE, np.where(glued, _NOTHING, _SPACE)).astype(np.int8)

        self._places = np.full(lengths.sum(), -1, np.int32)
        self._places[rows] = np.arange(len(rows))
        self._first_halves: dict[int, str] = {}
        self._second_halves: dict[int, str] = {}
        for page, start in zip(pages, starts_of(lengths).tolist(), strict=True):
            places = self._places[start : start + len(page.texts)]
            for found, marked in (
                (self._first_halves, page.first_halves),
                (self._second_halves, page.second_halves),
            ):
                found.update(zip(places[list(marked)].tolist(), marked.values(), strict=True))
                found.pop(-1, None)  # a blank piece

    def record(self, span: slice) -> tuple[str, Words]:
        texts, words = self.texts[span], self.words[span]
        lengths = lengths_of(texts)
        gaps = np.where(lengths == 0, _NOTHING, self.gaps[span])
        ends = np.cumsum(lengths + (gaps != _NOTHING))
        pieces = [""] * (2 * len(texts))
        pieces[::2], pieces[1::2] = _SEPARATORS[gaps].tolist(), texts
        text = "".join(pieces).lstrip()  # where the first word was given to the record before
        words["end"] = np.maximum(ends - (ends[-1] - len(text)), 0)
        words["start"] = words["end"] - lengths
        return text, words

    def join_hyphenated(self) -> None:
        texts = self.texts
        hyphenated = {end for end in self._line_ends.tolist() if texts[end][-1] in HYPHENS}
        for place in sorted(hyphenated | self._first_halves.keys()):
            if texts[place] and not self._join(place):
                self._leave_apart(place)

    def _join(self, place: int) -> bool:
        """Join the piece at `place` to the next, if they are halves of one word."""
        texts, following = self.texts, place + 1
        if self._starts_record[following] or not texts[following]:
            return False
        if shortens_compound(texts, place):
            return False
        head, tail, whole = texts[place], texts[following], self._first_halves.get(place)
        is_marked = whole is not None and following in self._second_halves
        is_near = is_marked or self.gaps[following] != _NEWLINE
        if not is_near and whole and not is_half_of(whole, tail):
            return False
        if self.gaps[following] == _NEWLINE and self._is_catchword(place):
            return False
        # The hyphen may be a piece of its own, hard against the word.
        before = texts[place - 1] if len(head) == 1 and self.gaps[place] == _NOTHING else ""
        if before and head in HYPHENS:
            joined = rejoin(before + head, tail, None, is_near)
            joined = joined and (joined[0][len(before) :], joined[1])
        else:
            joined = rejoin(head, tail, whole, is_near)
        if joined:
            texts[place], texts[following] = joined
            self.gaps[following] = _NOTHING
        return bool(joined)

    def _is_catchword(self, place: int) -> bool:
        """Old books print the next page's first syllable alone at the foot of a page."""
        stem = self.texts[place].rstrip(HYPHENS)
        pages, lines = self.words["page"], self.words["line"]
        is_alone = place == 0 or lines[place - 1] != lines[place]
        return (
            is_alone and pages[place] != pages[place + 1] and self.texts[place + 1].startswith(stem)
        )

    def _leave_apart(self, place: int) -> None:
        """Keep the hyphen; or give the word whole, where its second half is in another record."""
        head, whole = self.texts[place], self._first_halves.get(place)
        if whole:
            row = self._rows[place]
            nearby = self._places[row + 1 : row + _PAGE_FURNITURE].tolist()
            other = next((p for p in nearby if p in self._second_halves), None)
            if other is not None and (other != place + 1 or self._starts_record[other]):
                tail = self.texts[other]
                is_pair = (
                    is_half_of(whole, tail)
                    and not tail.startswith(head.rstrip(HYPHENS))
                    and not shortens_compound([head, tail], 0)
                )
                if is_pair and (joined := rejoin(head, tail, whole, True)):
                    self.texts[place], self.texts[other] = "".join(joined), ""
                    return
        if whole is not None and head[-1].isalnum():
            self.texts[place] += "-"


def _changes(values: np.ndarray) -> np.ndarray:
    return np.append(True, values[1:] != values[:-1])
