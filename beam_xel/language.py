"""Tells each article's language from its text, taking the declared one only as a hint."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

import langcodes
import pycld2

from beam_xel.document import Document
from beam_xel.errors import BeamXelError

# A long article is judged by a few stretches spread over it, so that its cost is bounded.
_STRETCHES = 12
_STRETCH_LENGTH = 300
# Below this many bytes of letters, a heading or a list of names passes for any language.
_ENOUGH_TEXT = 80
_SHORT_TEXT = 200
_FEWEST_LETTERS = 10
# A few words fit some language or other by chance, so the models' own get this much log odds.
_HEAD_START = 8
_TRAINED = ("de", "en", "es", "et", "fi", "fr", "hr", "it", "nl", "pt", "ru", "sl", "sv")
# Clean prose has about 800, and noise under 250.
_LEGIBLE_STRENGTH = 300
# In Latin letters the detector can't tell these apart, even on whole pages.
_SERBO_CROATIAN = ("hr", "bs", "sr")
_CYRILLIC = re.compile("[а-я]{3}")
_SMALL_E_ABOVE, _DIAERESIS = "\u0364", "\u0308"


@lru_cache(maxsize=1024)
def iso_639_1(declared: str | None) -> str | None:
    """The two-letter code for `ger`, `en-US`, `deu_frak` or `French`; None where there is none."""
    first = re.split(r"[-_+;,/]", (declared or "").strip())[0].strip()
    try:
        language = langcodes.get(first) if len(first) <= 3 else langcodes.find(first)
    except (LookupError, ValueError):
        return None
    code = language.prefer_macrolanguage().language
    return code if code and len(code) == 2 and language.is_valid() else None


def chosen_language(language: str | None) -> str | None:
    """The code of a language that the user names. Unlike a file's hint, it must be known."""
    code = iso_639_1(language)
    if language and not code:
        raise BeamXelError(f"{language!r} is no known language. Give a code such as de or fi.")
    return code


def detect_languages(document: Document) -> list[str | None]:
    """One ISO 639-1 code for each article; None only where the whole document gives no clue.

    An article is in the document's main language unless its own text clearly says otherwise.
    """
    articles = document.articles
    samples = [_sample(article.text) for article in articles]
    guesses = [_guess(s, a.language) for s, a in zip(samples, articles, strict=True)]

    read: Counter[str | None] = Counter()
    declared: Counter[str | None] = Counter()
    for article, (guess, strength) in zip(articles, guesses, strict=True):
        read[guess] += len(article.text) * strength
        declared[article.language] += len(article.text) + 1
    main, main_declared = _commonest(read), _commonest(declared)
    if sum(map(len, samples)) < _ENOUGH_TEXT:
        main = main_declared or main
    if not main_declared and sum(map(len, samples)) < _SHORT_TEXT:
        main = _guess_short(" ".join(samples)) or main
    main = main or main_declared

    return [
        guess
        if guess not in (None, main) and _holds(s, guess, strength, a.language, main)
        else main
        for a, s, (guess, strength) in zip(articles, samples, guesses, strict=True)
    ]


def _commonest(weights: Counter[str | None]) -> str | None:
    return next((language for language, _ in weights.most_common() if language), None)


def _sample(text: str) -> str:
    if len(text) > _STRETCHES * _STRETCH_LENGTH:
        step = len(text) // _STRETCHES
        starts = range((step - _STRETCH_LENGTH) // 2, step * _STRETCHES, step)
        text = " ".join(text[start : start + _STRETCH_LENGTH] for start in starts)
    # NFKC turns long s and ligatures into plain letters. The detector refuses control characters.
    text = unicodedata.normalize("NFKC", text.replace(_SMALL_E_ABOVE, _DIAERESIS))
    return " ".join(filter(str.isprintable, text.split()))


def _guess(sample: str, declared: str | None) -> tuple[str | None, int]:
    """The likeliest language and its strength: the evidence a character, low in garbled text."""
    _, size, ranking = pycld2.detect(
        sample, isPlainText=True, bestEffort=True, hintLanguageHTTPHeaders=declared or ""
    )
    _, detected, _, score = ranking[0]
    return _code(detected, sample, declared), round(score * size / (len(sample) + 1))


def _guess_short(sample: str) -> str | None:
    """This detector is far better on one sentence, but slower, and takes a second to load."""
    if sum(map(str.isalpha, sample)) < _FEWEST_LETTERS:
        return None
    import py3langid

    ranking = py3langid.rank(sample)
    best, _ = max(ranking, key=lambda pair: pair[1] + _HEAD_START * (pair[0] in _TRAINED))
    return _code(best, sample, None)


def _holds(
    sample: str, guess: str | None, strength: int, declared: str | None, main: str | None
) -> bool:
    """Whether the declaration backs the guess, or it survives a hint of the main language."""
    if guess == declared and strength >= _LEGIBLE_STRENGTH and len(sample) >= _ENOUGH_TEXT:
        return True
    reliable, size, ranking = pycld2.detect(
        sample, isPlainText=True, hintLanguageHTTPHeaders=main or ""
    )
    enough = size >= _ENOUGH_TEXT or guess == declared
    return reliable and enough and _code(ranking[0][1], sample, declared) == guess


def _code(detected: str, sample: str, declared: str | None) -> str | None:
    if detected in _SERBO_CROATIAN and not _CYRILLIC.search(sample):
        return declared if declared in _SERBO_CROATIAN else "hr"
    return iso_639_1(detected)
