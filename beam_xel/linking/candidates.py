"""The few entities that a name may stand for, with all that is known before reading the context."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beam_xel.arrays import Floats, Integers, places_in_runs
from beam_xel.document import ENTITY_TYPES, MENTION_TYPES
from beam_xel.kb.names import ADDED, ALIAS, ANCHOR, LABEL, SHORT_FORM
from beam_xel.kb.overlay import VOUCHED_POPULARITY
from beam_xel.kb.pack import NO_TYPE, KnowledgeBase
from beam_xel.linking.matching import Matcher, Matches
from beam_xel.linking.rules import forbidden_links
from beam_xel.linking.wording import Name

POOL = 30
FEATURE_SCALE = 30
NAME_FEATURES = {"spelling": 29, "usage": 8, "fame": 2, "type": 7}
_MISC = MENTION_TYPES.index("MISC")

# A rough log prior. It only picks the candidates; the network weighs the features anew.
_PRIOR_WEIGHTS = {
    **{"popularity": 3.0, "own_label": 0.7, "labels": 0.7, "only_short": -1.0, "anchor_share": 2.0},
    **{"own_anchor_share": 1.0, "wrong_type": -3.5, "no_type": -1.0, "share_kept": 3.0},
    **{"drops_initial": -1.5, "drops_given_name": -2.0, "drops_right": -1.0, "inflected": -0.7},
    **{"near": -0.7, "difference": -1.5, "looks_unlike": -1.0},
    **{"completed": -3.0, "abbreviated": -2.5, "regularly_inflected": -0.3},
}


class Pool(NamedTuple):
    """One row for each name, and one column for each candidate, the likeliest first."""

    rows: Integers  # of the knowledge base, or -1
    priors: Floats
    features: NDArray[np.int8]  # times FEATURE_SCALE, to keep the cache small
    vouched: NDArray[np.bool_]  # A correction gives the candidate just this name.
    is_case: NDArray[np.bool_]  # The mention is its name, regularly inflected.
    names: Integers  # the number of the name that matched, or -1
    plain: Integers  # the row that was first before any was promoted

    def promote(self, at: int, row: int, like_first: bool = False) -> None:
        """Makes sure that a name has this candidate, among the three best by prior."""
        rows, priors = self.rows[at].tolist(), self.priors[at]
        if row in rows:
            slot = rows.index(row)
        else:
            slot = rows.index(-1) if rows[-1] < 0 else int(priors.argmin())
            self.rows[at, slot], self.vouched[at, slot], self.names[at, slot] = row, False, -1
            self.features[at, slot], self.is_case[at, slot], priors[slot] = 0, False, 0
        if like_first:
            self.features[at, slot], self.names[at, slot] = self.features[at, 0], self.names[at, 0]
        priors[slot] = max(priors[slot], priors[0] - 1, np.partition(priors, -3)[-3] + 0.01)


def find_candidates(names: list[Name], kb: KnowledgeBase, matcher: Matcher) -> Pool:
    matches = matcher(names)
    uses, match_of_use = kb.uses_of(matches.names)
    # A pair is a match with one of its name's entities, whose uses lie together.
    new_pair = np.diff((match_of_use << 32) + uses["entity"], prepend=-1) != 0
    pair_of_use = np.cumsum(new_pair) - 1
    match, entities = match_of_use[new_pair], uses["entity"][new_pair].astype(np.intp)
    owners = matches.owners[match]

    number_of = {language: number for number, language in enumerate(kb.languages)}
    languages = np.array([number_of.get(name.language or "", -1) for name in names], np.intp)
    own = uses["language"] == languages[owners][pair_of_use]
    role = uses["role"]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(pair_of_use, values, len(entities))

    def share(counts: np.ndarray) -> np.ndarray:
        return counts / (np.bincount(match, counts)[match] + 2)

    facts = kb.facts.take(entities)
    types = np.array([MENTION_TYPES.index(name.type) for name in names], np.intp)[owners]
    anchors = total(uses["count"])
    # A name that a correction gives counts as a well-known entity's label in every language.
    vouched = total(role == ADDED) > 0
    popularity = np.maximum(facts["popularity"], vouched * VOUCHED_POPULARITY)
    features = {key: values[match] for key, values in matches.features.items()} | {
        "own_label": vouched | (total(own & (role == LABEL)) > 0),
        "own_alias": total(own & (role == ALIAS)) > 0,
        "labels": vouched | (total(role == LABEL) > 0),
        "languages": np.log1p(np.minimum(total(role != ANCHOR) + 8 * vouched, 8)) / 2,
        "only_short": total(role != SHORT_FORM) == 0,
        "only_anchor": total(role != ANCHOR) == 0,
        "anchor_share": share(anchors),
        "own_anchor_share": share(total(uses["count"] * own)),
        "popularity": np.log1p(popularity) / 2,
        "very_popular": np.minimum(popularity, 300) / 150,
        "wrong_type": (facts["type"] != types) & (facts["type"] != NO_TYPE) & (types != _MISC),
        "no_type": facts["type"] == NO_TYPE,
        "is_place": facts["type"] == ENTITY_TYPES.index("LOC"),
        "is_country": (facts["type"] == ENTITY_TYPES.index("LOC")) & (facts["country"] == entities),
        **{f"tagged_{name}": types == number for number, name in enumerate(ENTITY_TYPES)},
    }
    priors = np.sum([weight * features[key] for key, weight in _PRIOR_WEIGHTS.items()], axis=0)

    # Keep each entity's best match, and each name's best entities.
    order = np.lexsort((entities, -priors, owners))
    if kb.overlay.forbidden:
        order = order[_allowed(names, matches, match, entities, kb)[order]]
    order = order[np.sort(np.unique(((owners << 32) + entities)[order], return_index=True)[1])]
    slots = places_in_runs(owners[order])
    order, slots = order[slots < POOL], slots[slots < POOL]

    def by_slot(values: np.ndarray, absent: int = 0) -> np.ndarray:
        table = np.full((len(names), POOL, *values.shape[1:]), absent, values.dtype)
        table[owners[order], slots] = values
        return table

    rows, is_whole = by_slot(entities[order], -1), _is_whole_name(features)
    columns = np.stack([values[order] for values in features.values()], 1, dtype=np.float32)
    return Pool(
        rows,
        by_slot(priors[order].astype(np.float32)),
        by_slot(np.rint(columns * FEATURE_SCALE).clip(-127, 127).astype(np.int8)),
        by_slot((vouched & is_whole)[order]),
        by_slot(((features["regularly_inflected"] > 0) & is_whole)[order]),
        by_slot(matches.names[match[order]], -1),
        rows[:, 0].copy(),
    )


def _is_whole_name(features: dict[str, np.ndarray]) -> NDArray[np.bool_]:
    """Whether a match is the mention itself, but for inflection and a person's title."""
    another_person = (features["drops_initial"] > 0) | (features["drops_given_name"] > 0.5)
    is_titled = features["tagged_PER"] & ((features["several_words"] > 0) | ~another_person)
    loose = features["near"] + features["drops_right"] + features["skips_middle"]
    loose += features["completed"] + features["abbreviated"]
    return (loose == 0) & ~features["wrong_type"] & ((features["drops_left"] == 0) | is_titled)


def _allowed(
    names: list[Name], matches: Matches, match: Integers, entities: Integers, kb: KnowledgeBase
) -> NDArray[np.bool_]:
    """Which pairs of a match and an entity no correction forbids."""
    owners, firsts, stops = (
        column[match].tolist() for column in (matches.owners, matches.firsts, matches.stops)
    )
    bans = defaultdict(list)  # ranges of words, by name and entity
    for owner, name in enumerate(names):
        for first, stop, row in forbidden_links(name, kb):
            bans[owner, row].append((first, stop))
    # A forbidden name, misread or cut short, may also fit the entity's other names.
    for at in np.flatnonzero(matches.features["near"] + matches.features["abbreviated"]).tolist():
        for row in kb.overlay.forbidden.get(kb.overlay.keys.get(matches.names[at], ""), ()):
            bans[matches.owners[at], row].append((matches.firsts[at], matches.stops[at]))
    allowed = [
        not any(low <= first and stop <= high for low, high in bans.get((owner, row), ()))
        for owner, row, first, stop in zip(owners, entities.tolist(), firsts, stops, strict=True)
    ]
    return np.array(allowed, bool)
