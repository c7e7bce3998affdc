"""Matches a mention's wording to the knowledge base's names, and says how loose each match is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from beam_xel.arrays import Floats, Integers, lengths_of, starts_of
from beam_xel.kb.pack import WORD_ROLES, KnowledgeBase
from beam_xel.linking import wording
from beam_xel.linking.inflection import INFLECTING, word_forms
from beam_xel.linking.well_known import WellKnownPlaces
from beam_xel.linking.wording import Name, name_parts, name_words
from beam_xel.vectors.lexicon import Lexicon

_LEAST_SIMILARITY = 0.55
_NEAR_BASE_FORMS = 2
_MOST_COMPLETIONS = 10
_CACHED_NAMES = 20_000
_AGREEING = INFLECTING | {"de"}
_REGNAL_NUMBERS = ("i", "ii", "iii", "iv", "v")
_FRENCH_ARTICLES = ("la", "le", "les")


class _Match(NamedTuple):
    owner: int  # which of the names asked for
    name: int  # in the knowledge base
    first: int  # the words matched
    stop: int
    length: int
    skips_middle: bool = False
    inflected: bool = False
    similarity: float = 1.0
    deleted: int = 0  # to make the two skeletons equal
    completed: bool = False  # The known name has more words.
    abbreviated: bool = False
    changes_stem: bool = False  # The known name is more than the mention less an ending.


@dataclass(frozen=True)
class Matches:
    owners: Integers
    names: Integers
    firsts: Integers
    stops: Integers
    features: dict[str, Floats]


class Matcher:
    def __init__(self, kb: KnowledgeBase, lexicon: Lexicon) -> None:
        self._kb, self._lexicon, self._well_known = kb, lexicon, WellKnownPlaces(kb)
        self.words_of = lru_cache(_CACHED_NAMES)(partial(name_words, kb=kb))

    def __call__(self, names: Sequence[Name]) -> Matches:
        words = list(map(self.words_of, names))
        matches: list[_Match] = []
        unmatched: list[tuple[str, _Match]] = []
        for owner, (name, own) in enumerate(zip(names, words, strict=True)):
            if name.type == "MISC" and any(map(str.isdigit, name.surface)):
                continue  # a date, or a reference to a passage
            matches += self._exact(owner, name, own, unmatched)
            matches += self._longer(owner, name, own)
        matches += self._near(unmatched, self._kb.names_near([key for key, _ in unmatched]))
        matches += self._misread(names, words, matches)
        return _describe(matches, names, words, self._kb, self._lexicon)

    def _exact(
        self, owner: int, name: Name, words: list[str], unmatched: list[tuple[str, _Match]]
    ) -> Iterator[_Match]:
        """Also notes the keys that may be misspelt."""
        number_of, found = self._kb.names.get, False
        for first, stop, lead, skips in name_parts(words, name.type):
            keys = [lead + last for last in word_forms(words[stop - 1], name.language)]
            if name.type != "PER" and 1 < stop - first < 4 and name.language in _AGREEING:
                keys += self._agreeing(words[first:stop], name.language)
            hits = 0
            for guess, key in enumerate(keys):
                if (number := number_of(key)) is not None:
                    match = _Match(owner, number, first, stop, len(key), skips, guess > 0)
                    yield match if keys[0].startswith(key) else match._replace(changes_stem=True)
                    # A guessed base form may be chance, so the word may still be misspelt.
                    found, hits = found or guess == 0, hits + 1
            # A misspelling is sought in the whole name, and in a person's last two words.
            may_be_misspelt = first == 0 or (name.type == "PER" and stop - first < 3)
            if may_be_misspelt and stop == len(words) and not (skips or found):
                unmatched += [
                    (key, _Match(owner, -1, first, stop, len(key), skips, guess > 0))
                    for guess, key in enumerate(keys[: 1 if hits else 1 + _NEAR_BASE_FORMS])
                ]
            found |= hits > 0

    def _agreeing(self, words: list[str], language: str | None) -> list[str]:
        """Keys in which the first word has lost its ending too: Novem mestu, Novo mesto."""
        first, *middle, last = words
        leads = [form + " " for form in word_forms(first, language)[1:]]
        for forms in (word_forms(word, language) for word in middle):
            leads = [
                f"{lead}{form} " for lead in filter(self._begins_name, leads) for form in forms
            ]
        lasts = word_forms(last, language)
        return [lead + form for lead in filter(self._begins_name, leads) for form in lasts]

    def _begins_name(self, lead: str) -> bool:
        return next(self._kb.pack.names.iterkeys(lead), None) is not None

    def _longer(self, owner: int, name: Name, words: list[str]) -> Iterator[_Match]:
        """Names of which the mention is only a part: Lyme Regis, Nicholas II, Switzerland."""
        names, first, keys = self._kb.pack.names, 0, []
        key = " ".join(words)
        if name.type == "PER" and len(words) > 1 and words[-2] in wording.HIGH_TITLES:
            first, key = len(words) - 1, words[-1]
            keys = [f"{key} {number}" for number in _REGNAL_NUMBERS]
        elif name.type == "LOC" and len(key) > 3:
            keys = list(islice(names.iterkeys(key + " "), _MOST_COMPLETIONS + 1))
            keys = keys if len(keys) <= _MOST_COMPLETIONS else []
            keys += [f"{article} {key}" for article in _FRENCH_ARTICLES if name.language == "fr"]
        match = _Match(owner, -1, first, len(words), len(key))
        for number in map(names.get, keys):
            if number is not None:
                yield match._replace(name=number, completed=True)
        if name.type == "LOC":
            for number in self._well_known.abbreviated(name.surface, name.language):
                yield match._replace(name=number, abbreviated=True)

    def _misread(
        self, names: Sequence[Name], words: list[list[str]], matches: list[_Match]
    ) -> Iterator[_Match]:
        """For places whose whole name has found nothing close."""
        found = {
            m.owner for m in matches if m.deleted == 0 and m.stop - m.first == len(words[m.owner])
        }
        by_language = defaultdict(list)
        for owner, (name, own) in enumerate(zip(names, words, strict=True)):
            key = " ".join(own)
            if name.type == "LOC" and owner not in found and len(own) < 4 and 4 < len(key) < 25:
                by_language[name.language].append((key, _Match(owner, -1, 0, len(own), len(key))))
        for language, asked in by_language.items():
            near = self._well_known.misread([key for key, _ in asked], language)
            yield from self._near(asked, ((at, number, 2 * edits) for at, number, edits in near))

    def _near(
        self, asked: list[tuple[str, _Match]], found: Iterable[tuple[int, int, int]]
    ) -> Iterator[_Match]:
        for asker, number, deleted in found:
            key, match = asked[asker]
            # OCR splits and joins words freely.
            known = self._kb.names.restore_key(number).replace(" ", "")
            similarity = Levenshtein.normalized_similarity(key.replace(" ", ""), known)
            if similarity >= _LEAST_SIMILARITY:
                yield _Match(match.owner, number, *match[2:7], similarity, deleted)


def _describe(
    matches: list[_Match],
    names: Sequence[Name],
    words: list[list[str]],
    kb: KnowledgeBase,
    lexicon: Lexicon,
) -> Matches:
    table = np.array(matches, np.float64).reshape(-1, len(_Match._fields)).T
    owners, numbers, firsts, stops, lengths = table[:5].astype(np.intp)
    skips, inflected, similarity, deleted, completed, abbreviated, changes_stem = table[5:]
    all_words = list(chain.from_iterable(words))
    counts = lengths_of(words)
    begins, ends = starts_of(counts)[owners], np.cumsum(counts)[owners]
    before, last = np.maximum(begins + firsts - 1, 0), begins + stops - 1
    drops_left, drops_right = firsts > 0, last + 1 < ends

    rarity = lexicon(all_words)[1]
    letters = np.append(0, np.cumsum(lengths_of(all_words)))
    roles, left_over = kb.word_roles(all_words)
    given_name = roles[:, WORD_ROLES.index("given_names")] * (left_over == 0)
    # In French, a lone M is Monsieur.
    french = np.repeat([name.language == "fr" for name in names], counts).astype(bool)
    initial = (lengths_of(all_words) == 1) & ~(
        french & np.array([w == "m" for w in all_words], bool)
    )

    def among(listed: frozenset[str]) -> np.ndarray:
        """Whether the mention has one of these words."""
        return np.array([not listed.isdisjoint(own) for own in words], bool)[owners]

    # A title may begin many names in the knowledge base, and is still no given name.
    given_name *= [word not in wording.TITLES for word in all_words]
    unexplained = [
        word not in wording.TITLES and word not in wording.PARTICLES for word in all_words
    ]
    unexplained_before = np.append(0, np.cumsum(unexplained))
    inflects = np.array([name.language in INFLECTING for name in names], bool)[owners]
    is_person = np.array([name.type == "PER" for name in names], bool)[owners]
    features = {
        "drops_left": drops_left,
        "drops_right": drops_right,
        "drops_initial": drops_left & initial[before],
        "drops_given_name": drops_left * given_name[before] / 4,
        "rarity_before": drops_left * rarity[before],
        "rarity_after": drops_right * rarity[np.minimum(last + 1, ends - 1)],
        "rarity": rarity[last],
        "share_kept": (letters[last + 1] - letters[begins + firsts])
        / (letters[ends] - letters[begins]),
        "common_word": (stops - firsts == 1) * np.minimum((1 - rarity[last]) * 4, 2),
        "near_known_word": (similarity < 1) & (rarity[last] < 1),
        "common_surname": is_person * (stops - firsts == 1) * (1 - rarity[last]) * 4,
        "several_words": stops - firsts > 1,
        "begins_with_initial": initial[begins + firsts],
        "length": np.log(lengths) - 2,
        "skips_middle": skips,
        "inflected": inflected * ~inflects,
        "regularly_inflected": inflected * inflects,
        "changes_stem": changes_stem,
        "in_inflecting_language": inflects,
        "near": similarity < 1,
        "difference": (1 - similarity) * 4,
        "looks_unlike": np.sqrt(deleted),
        "completed": completed,
        "abbreviated": abbreviated,
        "drops_only_titles": drops_left
        & (unexplained_before[begins + firsts] == unexplained_before[begins]),
        "womans_title": among(wording.WOMENS_TITLES),
        "plain_title": among(wording.PLAIN_TITLES),
        "high_title": among(wording.HIGH_TITLES),
        "drops_region_word": among(wording.REGION_WORDS) & (drops_left | drops_right),
    }
    as_floats = {key: value.astype(np.float32) for key, value in features.items()}
    return Matches(owners, numbers, firsts, stops, as_floats)
