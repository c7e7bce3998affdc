"""Damages text as OCR of old print does."""

import random
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from beam_xel.document import Article, Document

_LOOK_ALIKES = {
    **{"a": "o e u n s ä", "b": "h d ö 6", "c": "e o t (", "d": "b cl o ö", "e": "c o é a s"},
    **{
        "f": "s t l s",
        "g": "q y a",
        "h": "b li n k",
        "i": "l 1 t r í j",
        "j": "i f",
        "k": "t l f h",
    },
    **{"l": "i 1 I t !", "m": "rn in nn ni w", "n": "u ii rt m r", "o": "a e c 0 v", "p": "v y n"},
    **{"r": "t x i n c", "s": "f f f a 8 S", "t": "l i r f k", "u": "n ii a n ü", "v": "w w y o u"},
    **{"w": "m v vv tv", "y": "v h g", "z": "; s x", "ä": "a å ö ü", "å": "ä a ä", "ö": "o ä ü"},
    **{"ü": "u ii ä", "é": "e è ê", "è": "e é", "č": "c ć", "š": "s", "ž": "z", "õ": "ö o"},
    **{"A": "N U 4", "B": "V R 8 P", "C": "G O E", "D": "O U", "E": "C F G", "F": "E P T"},
    **{"G": "C S O", "H": "II N K", "I": "J l 1", "J": "I 3", "K": "R X", "L": "I E 2", "M": "N W"},
    **{"N": "R M", "O": "0 D Q", "P": "F B", "R": "N K B", "S": "8 G 5 T", "T": "I F", "U": "N ll"},
    **{"V": "W B Y", "W": "V M", ".": ", : '", ",": ". ; »", "-": "— = ."},
}
_SPECKS = ".,'-;:*•^~ ilrt"
_TOLERANCE = 0.01  # as a share of the wanted rate
_MOST_DRAWS = 20


def damage(text: str, rate: float, rng: random.Random) -> str:
    """About `rate` of the characters are misread, lost, or followed by a speck."""
    pieces, done = [], 0
    while rate and (at := done + int(rng.expovariate(rate))) < len(text):
        character, chance = text[at], rng.random()
        if chance < 0.72 and character in _LOOK_ALIKES:
            character = rng.choice(_LOOK_ALIKES[character].split())
        else:
            character = "" if rng.random() < 0.5 else character + rng.choice(_SPECKS)
        pieces += [text[done:at], character]
        done = at + 1
    return "".join(pieces) + text[done:]


def damage_article(article: Article, rate: float, rng: random.Random) -> Article:
    """The damaged text, with each mention still around its name."""
    text, mentions, done = "", [], 0
    for mention in article.mentions:
        text += damage(article.text[done : mention.start], rate, rng)
        name = article.text[mention.start : mention.end]
        name = damage(name, rate, rng).strip() or name
        mentions.append(replace(mention, start=len(text), end=len(text) + len(name)))
        text += name
        done = mention.end
    text += damage(article.text[done:], rate, rng)
    return replace(article, text=text, mentions=tuple(mentions))


def damage_documents(
    documents: Sequence[Document], error_rate: float, rng: random.Random
) -> tuple[list[Document], float]:
    """The documents at that character error rate, with the rate as measured.

    `damage` only aims at a rate: an m read as rn is two errors, and neighbours may cancel. So
    this draws again with a corrected aim until the measure agrees, and keeps the nearest draw.
    """
    aim, nearest = error_rate, (list(documents), 0.0)
    for _ in range(_MOST_DRAWS):
        if abs(nearest[1] - error_rate) <= _TOLERANCE * error_rate:
            break
        damaged = [
            replace(d, articles=tuple(damage_article(a, aim, rng) for a in d.articles))
            for d in documents
        ]
        if measured := character_error_rate(documents, damaged):
            aim *= error_rate / measured
        if abs(measured - error_rate) < abs(nearest[1] - error_rate):
            nearest = damaged, measured
    return nearest


def character_error_rate(clean: Sequence[Document], damaged: Sequence[Document]) -> float:
    """The edit distance between the texts, over the length of the clean ones."""
    before, after = ([a.text for d in own for a in d.articles] for own in (clean, damaged))
    errors = sum(
        Levenshtein.distance(one, other, score_hint=len(one) // 20)
        for one, other in zip(before, after, strict=True)
    )
    return errors / max(sum(map(len, before)), 1)
