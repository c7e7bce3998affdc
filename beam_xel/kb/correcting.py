"""Checks rows of corrections against a knowledge base, and stores them in it."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from beam_xel.errors import BeamXelError
from beam_xel.folders import lock_of, replace_file
from beam_xel.kb.corrections import (
    ACTIONS,
    CORRECTIONS,
    LINK,
    NEVER,
    Corrections,
    Rule,
    as_correctable,
)
from beam_xel.kb.names import name_key
from beam_xel.kb.pack_files import AUTHORITIES, PackFiles
from beam_xel.kb.sheets import Sheet
from beam_xel.language import iso_639_1

_TYPES = {
    **dict.fromkeys(("per", "pers", "person"), "PER"),
    **dict.fromkeys(("loc", "place", "location"), "LOC"),
    **dict.fromkeys(("org", "organisation", "organization"), "ORG"),
}
_QID = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:wiki|entity)/)?[Qq](\d+)")
_LONGEST_NAME = 100
_PROBLEMS_SHOWN = 10


class Review:
    """What some sheets would change in a knowledge base. Raises if any row is at fault."""

    def __init__(self, sheets: Mapping[Path, Sheet], pack: PackFiles, earlier: Corrections) -> None:
        self.changes = Corrections()
        self.facts_left_out: list[str] = []  # ids that the pack has facts of its own for
        self._pack, self._earlier = pack, earlier
        rows = [(path, *row) for path, sheet in sheets.items() for row in sheet.rows]
        # In two rounds, because a row may name an entity that a later one brings in.
        for step in (self._take, self._check_ids):
            problems = []
            for path, number, row in rows:
                try:
                    step(row)
                except ValueError as error:
                    problems.append(f"{path}, row {number}: {error}")
            if problems:
                more = len(problems) - _PROBLEMS_SHOWN
                shown = problems[:_PROBLEMS_SHOWN] + [f"And {more:,} more."] * (more > 0)
                raise BeamXelError("\n".join(["Nothing was changed.", *shown]))

    def _take(self, row: dict[str, str]) -> None:
        action, facts, id = row.get("action", LINK).lower(), _facts(row), _id_of(row)
        if action not in ACTIONS:
            raise ValueError(f"{action!r} is no action. Write link, always or never.")
        language = iso_639_1(row["language"]) if row.get("language", "mul") != "mul" else "mul"
        if not language:
            raise ValueError(f"{row['language']!r} is no language. Write a code such as fi.")
        for name in _names(row):
            self.changes.rules[name_key(name), id] = Rule(action, name, id, language)
        # A tuned model links ids that the pack lacks, and a rule on one needs its entity.
        if not facts or (action == NEVER and self._exists(id)):
            return
        if (packed := self._pack.row_of(id)) is not None:
            entity = self._pack.entity_at(packed)
            if entity.type and facts.get("type", entity.type) != entity.type:
                raise ValueError(f"{id} is {entity.label()!r}, a {entity.type}. Give another id.")
            if facts.keys() - {"type"}:
                self.facts_left_out.append(id)
            return
        known = self.changes.entities.setdefault(id, {})
        for column, value in facts.items():
            if known.setdefault(column, value) != value:
                raise ValueError(
                    f"an earlier row gives {id!r} another {column}. Give namesakes their own ids."
                )

    def _check_ids(self, row: dict[str, str]) -> None:
        if not self._exists(id := _id_of(row)):
            raise ValueError(
                f"the knowledge base has no id {id!r}. Look it up with `beam-xel kb show NAME`, "
                "or give the row a type to add a new entity."
            )
        if "parent" in row and not self._exists(_identifier(row["parent"])):
            raise ValueError(
                f"the parent {row['parent']!r} is no known id. Look it up with `beam-xel kb show`."
            )

    def _exists(self, id: str) -> bool:
        is_local = id in self._earlier.entities or "type" in self.changes.entities.get(id, ())
        return is_local or self._pack.row_of(id) is not None


def add_corrections(folder: Path, sheets: Mapping[Path, Sheet], replace: bool = False) -> Review:
    """All rows or none. `replace` drops the earlier corrections."""
    with lock_of(folder):
        corrections = Corrections() if replace else Corrections.load(folder)
        review = Review(sheets, PackFiles(folder), corrections)
        corrections.update(review.changes)
        replace_file(folder / CORRECTIONS, corrections.to_bytes())
    return review


def _id_of(row: dict[str, str]) -> str:
    if "id" in row:
        return _identifier(row["id"])
    if "type" not in row or row.get("action", "").lower() == NEVER:
        raise ValueError("give the entity's id, or a type to add a new one.")
    words = re.findall(r"[^\W_]+", row.get("name", "").lower())
    year = [str(_year(row["start_year"]))] if "start_year" in row else []
    return "local:" + "-".join(words + year)


def _identifier(cell: str) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cell):
        raise ValueError(f"the spreadsheet has rounded the id {cell}. Format the column as text.")
    return f"Q{match[1]}" if (match := _QID.fullmatch(cell)) else cell


def _names(row: dict[str, str]) -> Iterator[str]:
    aliases = filter(None, map(str.strip, re.split("[|;]", row.get("aliases", ""))))
    for name in (row.get("name", ""), *aliases):
        if re.search(r"\ufffd|\w\?+\w|^\?+\w", name):
            raise ValueError(
                f"{name!r} has lost letters. Save the sheet as CSV UTF-8; or, if the OCR itself "
                f"reads so, write {as_correctable(name)!r}, which matches it."
            )
        if not 0 < len(name_key(name)) <= _LONGEST_NAME:
            raise ValueError(f"give a name of 1 to {_LONGEST_NAME} letters, not {name[:30]!r}.")
        yield name


def _facts(row: dict[str, str]) -> dict[str, Any]:
    facts = {column: read(row[column]) for column, read in _READERS.items() if column in row}
    if ("latitude" in facts) != ("longitude" in facts):
        raise ValueError("give both latitude and longitude, or neither.")
    return facts


def _type(cell: str) -> str:
    if cell.lower() not in _TYPES:
        raise ValueError(f"{cell!r} is no type. Write person, place or organisation.")
    return _TYPES[cell.lower()]


def _year(cell: str) -> int:
    """A year, also as a formatted number, or a date with its year in full."""
    if number := re.fullmatch(r"(-?(?:\d[ ,.'’]\d{3}|\d{1,4}))(?:[.,]00?)?", cell):
        return int(re.sub(r"[^-\d]", "", number[1]))
    years = re.findall(r"(?<!\d)\d{4}(?!\d)", cell)
    if len(years) != 1:
        raise ValueError(f"{cell!r} is no year. Write one such as 1871.")
    return int(years[0])


def _degrees(limit: int) -> Callable[[str], float]:
    def read(cell: str) -> float:
        number = cell.replace(",", ".").replace("−", "-")
        if not re.fullmatch(r"[-+]?\d*\.?\d+([Ee][-+]?\d+)?", number) or abs(float(number)) > limit:
            raise ValueError(f"{cell!r} is no coordinate. Write degrees from -{limit} to {limit}.")
        return float(number)

    return read


_READERS: dict[str, Callable[[str], Any]] = {
    **{"type": _type, "description": str, "start_year": _year, "end_year": _year},
    **{"latitude": _degrees(90), "longitude": _degrees(180)},
    **dict.fromkeys(("parent", *AUTHORITIES), _identifier),
}
