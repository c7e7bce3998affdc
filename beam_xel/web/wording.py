"""Names of languages and dates as a reader writes them."""

import datetime
import re
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_skeleton
from fastapi import Request

from beam_xel.document import TYPE_NAMES
from beam_xel.index.record import Record, RecordMention, heading_of
from beam_xel.index.search import Hit

# The menu's choices. Any other language can be asked for in the address.
LABEL_LANGUAGES = ("cs", "de", "en", "es", "et", "fi", "fr", "hr", "it", "nl", "pl", "sl", "sv")
_LONGEST_TITLE = 140


def readers_language(request: Request, chosen: str = "") -> str:
    """The one in the address, else the browser's first."""
    preferred = re.match(r"\s*([a-z]{2,3})\b", request.headers.get("accept-language", "").lower())
    return chosen or (preferred[1] if preferred else "en")


def language_name(code: str, language: str) -> str:
    return _locale(language).languages.get(code, code)


def date_in_words(date: str | None, language: str) -> str:
    try:
        day = datetime.date.fromisoformat(f"{date}-01"[:10])
    except ValueError:  # a year alone, or nothing
        return date or "undated"
    if day.isoformat() == date:
        return format_date(day, "long", _locale(language))
    return format_skeleton("yMMMM", day, locale=_locale(language))


def title_of(record: Record | Hit) -> str:
    untitled = f"Untitled, in {record['collection']}"
    title = heading_of(record["title"], record["publication"]) or untitled
    return title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + "…"


@lru_cache(maxsize=64)
def _locale(language: str) -> Locale:
    try:
        return Locale.parse("en_GB" if language == "en" else language)
    except (UnknownLocaleError, ValueError):
        return Locale("en", "GB")


def type_of(mention: RecordMention) -> str:
    name = TYPE_NAMES[mention["type"]]
    return f"{name} ({mention['tag']})" if "tag" in mention else name
