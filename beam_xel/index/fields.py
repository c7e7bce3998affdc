"""The stored layout that both engines share: which fields can be searched, and how."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

from beam_xel.index.record import PRECISE_CONFIDENCE, Record, RecordMention
from beam_xel.index.stems import stems_of
from beam_xel.index.terms import blanked, terms_of

# Raise it when the fields, the record, the companion's entries, folding or stems change.
FORMAT_VERSION = 2

# value: matched whole, and counted in facets. terms: cut at spaces, with positions.
# tally: matched whole, and ranked by how often it occurs.
# key: matched whole, and no more. bag: cut at spaces, without positions or counts.
FieldKind = Literal["value", "number", "terms", "tally", "key", "bag"]

OWN_FIELDS: dict[str, FieldKind] = dict.fromkeys(
    (
        *("id", "document", "collection", "rights", "publication", "kind", "language"),
        *("entities", "uncertain_entities", "people", "places", "organisations", "within"),
        "unlinked",
    ),
    "value",
)
# Worked out from a record when it is stored, and never part of one that is read back.
DERIVED_FIELDS: dict[str, FieldKind] = {
    "folded": "terms",
    "stems": "bag",
    "mentioned": "tally",
    "confidences": "key",
    "claimed": "key",
    "doubted": "key",
    "spellings": "value",
    "tag": "value",
    "year": "number",
    "month": "number",
    "day": "number",
    "oldest": "value",
    "newest": "value",
}
COMPANION_FIELDS: dict[str, FieldKind] = dict.fromkeys(("key", "role", "version", "names"), "value")

_LONGEST_CLAIM = 12  # in terms
_LAST_DAY = 99_999_999


def derived_fields(record: Record) -> dict[str, Any]:
    linked = [mention for mention in record["mentions"] if mention["entity"]]
    day = day_number(record["date"]) if record["date"] else None
    folded = blanked(record["text"])
    terms = folded.split()
    id_in_hex = record["id"].encode().hex()  # sorts alike, and needs no escaping in a query
    surest = {m["entity"]: m["confidence"] for m in sorted(linked, key=lambda m: m["confidence"])}
    return {
        "folded": folded,
        "stems": " ".join(stems_of(terms, record["language"]).values()),
        "mentioned": [mention["entity"] for mention in linked],
        "confidences": [f"{id}|{percent(confidence)}" for id, confidence in surest.items()],
        "claimed": _claimed(terms, linked),
        "doubted": [
            f"{mention['entity']}|{' '.join(phrase)}"
            for mention in linked
            if mention["confidence"] < PRECISE_CONFIDENCE
            for phrase in _phrases_in(mention["surface"])
        ],
        "spellings": sorted({f"{m['entity']}|{' '.join(m['surface'].split())}" for m in linked}),
        "tag": sorted({mention["tag"] for mention in record["mentions"] if "tag" in mention}),
        "year": day and day // 10_000,
        "month": day // 100 if day and len(record["date"] or "") > len("1871") else None,
        "day": day,
        # Both sort upwards, put the undated last, and leave no ties for an engine to break.
        "oldest": f"{day or _LAST_DAY:08}{id_in_hex}",
        "newest": f"{_LAST_DAY - (day or 0):08}{id_in_hex}",
    }


def percent(confidence: float) -> int:
    return int(confidence * 100 + 1e-6)


def _claimed(terms: Sequence[str], linked: Sequence[RecordMention]) -> list[str]:
    """The words and phrases that the text has only inside linked mentions."""
    inside = Counter(phrase for mention in linked for phrase in _phrases_in(mention["surface"]))
    firsts = {phrase[0] for phrase in inside}
    for start in [i for i, term in enumerate(terms) if term in firsts]:
        for end in range(start + 1, len(terms) + 1):
            if (phrase := tuple(terms[start:end])) not in inside:
                break
            inside[phrase] -= 1
    return [" ".join(phrase) for phrase, left in inside.items() if left >= 0]


@lru_cache(20_000)
def _phrases_in(surface: str) -> list[tuple[str, ...]]:
    name = terms_of(surface)
    return [
        name[start:end]
        for start in range(len(name))
        for end in range(start + 1, min(start + _LONGEST_CLAIM, len(name)) + 1)
    ]


def day_number(date: str, last: bool = False) -> int:
    """The first day of a year, month or day as YYYYMMDD, or a number no less than its last."""
    digits = date.replace("-", "")[:8]
    return int(digits + ("1231" if last else "0101")[len(digits) - 4 :])
