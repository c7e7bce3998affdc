"""How the terminal and the site cite an entity: its years, and its pages on other sites."""

import re
from typing import NamedTuple
from urllib.parse import quote

from beam_xel.document import Entity


class Authority(NamedTuple):
    name: str
    address: str  # what precedes an id


AUTHORITY_FILES = {
    "gnd": Authority("GND", "https://d-nb.info/gnd/"),
    "viaf": Authority("VIAF", "https://viaf.org/viaf/"),
    "geonames": Authority("GeoNames", "https://www.geonames.org/"),
}


def years_of(entity: Entity) -> list[str]:
    """The first and the last. An unknown one is empty."""
    return [
        "" if year is None else f"{-year} BC" if year < 0 else str(year)
        for year in (entity.start_year, entity.end_year)
    ]


def links_of(entity: Entity) -> dict[str, str]:
    """Addresses by the name of their site."""
    links = {}
    if entity.wikipedia:
        title = quote(entity.wikipedia.replace(" ", "_"), safe="/:(),'")
        links["Wikipedia"] = f"https://en.wikipedia.org/wiki/{title}"
    if re.fullmatch("Q[0-9]+", entity.id):
        links["Wikidata"] = f"https://www.wikidata.org/wiki/{entity.id}"
    scheme, _, own = entity.id.partition(":")
    numbers = {scheme: own} | entity.authorities
    for key, authority in AUTHORITY_FILES.items():
        if number := numbers.get(key):
            links[authority.name] = authority.address + quote(number, safe="")
    return links
