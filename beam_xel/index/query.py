"""What can be asked of a target, and the limits on it."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import orjson

from beam_xel.document import Kind
from beam_xel.errors import BeamXelError

Sort = Literal["relevance", "oldest", "newest"]

ENTITY_FACETS = ("people", "places", "organisations")
TIMELINES = ("year", "month")
USUAL_FACETS = (*ENTITY_FACETS, "unlinked", "language", "publication", "kind", "tag", "year")
FACETS = (*USUAL_FACETS, "month", "collection", "document", "rights")

MOST_CHARACTERS = 500
MOST_VALUES = 100  # of one filter
MOST_FACET_VALUES = 1000
_OFFSETS = range(10**12)
_DATE = re.compile(r"[0-9]{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12][0-9]|3[01]))?)?")


class QueryError(BeamXelError):
    """The query is at fault, and not the target."""


@dataclass(frozen=True)
class Query:
    """A hit must match all of it. Making an impossible one raises QueryError."""

    text: str = ""
    within: str | None = None  # a place's name or id
    since: str | None = None  # 1871, 1871-05 or 1871-05-10
    until: str | None = None  # included
    # Of several values, any will do.
    languages: Sequence[str] = ()
    publications: Sequence[str] = ()
    kinds: Sequence[str] = ()
    collections: Sequence[str] = ()
    documents: Sequence[str] = ()
    ids: Sequence[str] = ()  # of records
    # Of several values, a hit has all.
    entities: Sequence[str] = ()  # ids
    unlinked: Sequence[str] = ()  # names, as their facet gives them
    tags: Sequence[str] = ()  # of mentions

    uncertain: bool = False  # also follow the links of the lower tier
    confidence: float | None = None  # follow only links this sure, and no mere spellings

    sort: Sort = "relevance"
    limit: int = 10
    offset: int = 0
    cursor: str | None = None  # a result's `next`, in place of `offset`
    facets: Sequence[str] = USUAL_FACETS
    facet_size: int = 10  # a timeline always comes whole
    label_language: str = "en"

    def __post_init__(self) -> None:
        if problem := self._wrong_size() or self._wrong_value():
            raise QueryError(problem)

    def _wrong_size(self) -> str | None:
        if max(len(self.text), len(self.within or "")) > MOST_CHARACTERS:
            return f"A query takes up to {MOST_CHARACTERS} characters. Shorten it."
        for name, values in vars(self).items():
            if isinstance(values, list | tuple) and len(values) > MOST_VALUES:
                return f"A query takes up to {MOST_VALUES} {name}. Choose fewer."
        if self.limit < 0 or self.offset not in _OFFSETS:
            return f"Give a limit of 0 or more, and an offset from 0 to {_OFFSETS[-1]:,}."
        if not 1 <= self.facet_size <= MOST_FACET_VALUES:
            return f"A facet shows 1 to {MOST_FACET_VALUES} values."
        return None

    def _wrong_value(self) -> str | None:
        if re.search("[\ud800-\udfff]", "".join(_texts(self))):
            return "The query is not valid UTF-8. Set the terminal to UTF-8."
        if not all(_DATE.fullmatch(date) for date in (self.since, self.until) if date):
            return "Write a date as 1871, 1871-05 or 1871-05-10."
        if self.since and self.until and self.since[: len(self.until)] > self.until:
            return "The first date is later than the last. Swap them."
        if self.confidence is not None and not 0 <= self.confidence <= 1:
            return "Give a confidence from 0 to 1, such as 0.8."
        for name, values, known in (
            ("kind", self.kinds, get_args(Kind)),
            ("facet", self.facets, FACETS),
            ("sort order", [self.sort], get_args(Sort)),
        ):
            if not set(values).issubset(known):
                return f"A {name} is one of: {', '.join(known)}."
        return None


def _texts(query: Query) -> list[str]:
    values = [v if isinstance(v, list | tuple) else [v] for v in vars(query).values()]
    return [text for some in values for text in some if isinstance(text, str)]


def cursor_at(offset: int, after: Sequence[Any]) -> str:
    """`after` is what the engine sorted the last hit by, if it can go on from there."""
    return base64.urlsafe_b64encode(orjson.dumps([offset, *after])).decode().rstrip("=")


def place_of(cursor: str, ranked: bool) -> tuple[int, list[Any]]:
    """The reverse of `cursor_at`."""
    try:
        offset, *after = orjson.loads(base64.urlsafe_b64decode(cursor + "=="))
    except (ValueError, TypeError):
        offset, after = None, []
    expected: list[list[type]] = [[], [float, str] if ranked else [str]]
    if type(offset) is not int or offset not in _OFFSETS or list(map(type, after)) not in expected:
        raise QueryError("The cursor is not from this search. Start again from the first page.")
    return offset, after
