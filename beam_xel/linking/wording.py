"""The words of a mention, and which of them may be the name itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from beam_xel.document import MentionType
from beam_xel.kb.names import key_words
from beam_xel.kb.pack import KnowledgeBase


def _words(text: str) -> frozenset[str]:
    return frozenset(key_words(text))


WOMENS_TITLES = _words(
    "Mrs Miss Misses Lady Madam Madame Mme Mmes Mlle Mlles Mademoiselle veuve Frau Fräulein Frl "
    "Witwe Wittwe fru fröken rouva neiti proua preili gospa gospođa gđa signora señora senhora "
    "doña mevrouw Mej госпожа"
)
PLAIN_TITLES = WOMENS_TITLES | _words(
    "Mr Messrs Dr Doctor Rev MM Monsieur sieur Me docteur abbé Herr Herrn Herren Hr Hrn Doktor "
    "Pfarrer Prof Professor professeur herra hra härra gospod gospodin signor sig señor Sr senhor "
    "heer Capt Captain господин"
)
HIGH_TITLES = _words(
    "King Queen Emperor Empress Prince Princess Duke Earl Count Marquis Lord Sir Baron President "
    "Senator Governor Gov General Gen Admiral Marshal Minister Secretary Chancellor Pope Cardinal "
    "Bishop Sultan Czar Col Colonel Hon roi reine empereur impératrice princesse duc comte "
    "maréchal amiral ministre chancelier pape Mgr député sénateur König Königs Königin Kaiser "
    "Kaisers Kaiserin Prinz Prinzen Fürst Fürsten Herzog Herzogs Erzherzog Graf Grafen Freiherr "
    "Präsident Präsidenten Ministerpräsident Reichskanzler Kanzler Außenminister Bundesrat "
    "Feldmarschall Marschall Oberst Abg Papst Zar kung konung kejsar drottning furst grefve "
    "hertig kuningas keisari ruhtinas kreivi kenraali presidentti ministeri kindral kralj car "
    "cesar knez grof ministar re rey rei koning generale presidente conte conde король император "
    "князь граф генерал"
)
TITLES = PLAIN_TITLES | HIGH_TITLES
PARTICLES = _words("von v van de du des d la le l der den of the af di da y zu")
REGION_WORDS = _words(
    "county co shire state province district canton cantons département Kanton Kantons Kantone "
    "Provinz Kreis Bezirk Gouvernement län läns provinsen lääni läänin läänissä läänistä maakond "
    "kubermang županija provincia provincie губерния губернии"
)
_MOST_WORDS = 10
# Hyphenation that the OCR left in: Pe-tersburg, Mos= kau.
_BROKEN_WORD = re.compile(r"(?<=\w) ?[-=¬⸗] ?(?=[a-zà-ž])")
# An office, a home town or a case ending: Heer (Glaris), rapporteur; Ludwig XV:s.
_AFTER_PERSON = re.compile(r"(?<=\w{3})\.?(?:,| ?\().*|['’:][a-zäö]{1,3}$")
# Possessive, or else a word in capitals could be split in exponentially many ways.
_AFTER_OFFICE = re.compile(r", (?:(?:[A-ZÀ-Þ][^\s,]*+|de|von) ?)++,?$")


class Name(NamedTuple):
    surface: str
    type: MentionType
    language: str | None


def name_words(name: Name, kb: KnowledgeBase) -> list[str]:
    """As the knowledge base's keys spell them. Never none."""
    surface = _without_office(name.surface) if name.type == "PER" else name.surface
    words = key_words(surface)
    mended, breaks = _BROKEN_WORD.subn("", surface)
    if breaks:
        joined = key_words(mended)
        # Ashton-under-Lyne is whole as it is.
        if " ".join(joined) in kb.names or (breaks == 1 and " ".join(words) not in kb.names):
            words = joined
    if len(words) > 2 and max(map(len, words)) == 1:  # C. F. F., or P a r i s
        words = words if " ".join(words) in kb.names else ["".join(words)]
    return words[-_MOST_WORDS:] or [" "]


def _without_office(surface: str) -> str:
    # The office may come first: ministre de la guerre, M. Berteaux.
    last = _AFTER_OFFICE.search(surface)
    if last and (surface[0].islower() or surface.count(" ", 0, last.start()) > 3):
        return last[0].strip(", ")
    return _AFTER_PERSON.sub("", surface)


def name_parts(words: list[str], kind: MentionType) -> Iterator[tuple[int, int, str, bool]]:
    """Ranges of words that may be the name, each with the key's text before its last word, and
    whether that leaves out middle names.
    """
    count = len(words)
    for first in range(count if kind != "MISC" else 1):
        yield first, count, " ".join([*words[first:-1], ""]), False
        if kind == "PER" and first < count - 2:
            yield first, count, words[first] + " ", True
    # A person's name ends in its most telling word; a place's may end in `county`.
    for stop in range(count - 1, max(count - 4, 0), -1) if kind in ("LOC", "ORG") else ():
        yield 0, stop, " ".join([*words[: stop - 1], ""]), False
