"""When and where a text was printed, and how well a candidate fits that."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beam_xel.arrays import Floats
from beam_xel.document import ENTITY_TYPES
from beam_xel.kb.pack import NO_YEAR, KnowledgeBase

SETTING_FEATURES = {"date": 9, "place of publication": 2}
_EARTH_RADIUS = 6371.0
_ADULT_AGE = 18
_KNOWN_BY_AGE = 45
_OLDEST_AGE = 90


@dataclass(frozen=True)
class Setting:
    language: str | None = None
    year: int | None = None
    coordinates: tuple[float, float] | None = None
    forgotten: int | None = None  # In training, the remembered document that this text is from.


def year_of(date: str | None) -> int | None:
    year = re.match(r"\d{4}", date or "")
    return int(year[0]) if year else None


def locate(place: str | None, kb: KnowledgeBase) -> tuple[float, float] | None:
    """The coordinates of a place of publication as catalogues write it: `[London], England :`."""
    town, *regions = re.findall(r"\w[^,;:()\[\]]*", place or "") or [""]
    towns = [entity for entity in kb.named(town) if entity.type == "LOC" and entity.coordinates]
    within = {entity.id for region in regions for entity in kb.named(region)}
    best = min(towns, key=lambda entity: within.isdisjoint(entity.parents), default=None)
    return best.coordinates if best else None


def on_globe(latitudes: Floats, longitudes: Floats) -> Floats:
    """Points in space, in kilometres. NaN stays NaN."""
    north, east = np.radians(latitudes), np.radians(longitudes)
    axes = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return np.stack(axes, axis=-1) * np.float32(_EARTH_RADIUS)


def fit_to_setting(facts: NDArray[np.void], points: Floats, years: Floats, homes: Floats) -> Floats:
    """Features of each mention's candidates. An unknown year or home is NaN, and gives zeros."""
    start, end = (
        np.where(facts[key] == NO_YEAR, np.nan, facts[key]) for key in ("start_year", "end_year")
    )
    person = facts["type"] == ENTITY_TYPES.index("PER")
    year = years[:, None]
    age = year - start
    since_end = year - np.where(person & np.isnan(end), start + _OLDEST_AGE, end)
    distance = np.linalg.norm(points - homes[:, None], axis=-1)
    features = [
        person & (age < _ADULT_AGE),
        person * np.clip((_KNOWN_BY_AGE - age) / 20, 0, 2),
        person & (age >= _ADULT_AGE) & (since_end <= 1),
        person * np.log1p(np.maximum(since_end, 0)) / 4,
        person & np.isnan(start) & ~np.isnan(year),
        ~person & (age < 0),
        ~person & (since_end > 1),
        ~person & (since_end <= 1) & ~(age < 0),
        np.broadcast_to(np.isnan(year), person.shape),
        1 / (1 + distance / 300),
        np.minimum(distance / 5000, 1),
    ]
    return np.nan_to_num(np.stack(features, axis=-1, dtype=np.float32), copy=False)
