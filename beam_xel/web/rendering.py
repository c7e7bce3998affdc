"""Fills a template, and says which other servers the page may take pictures from."""

from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from beam_xel.document import TYPE_NAMES
from beam_xel.index.record import PRECISE_CONFIDENCE, lacks_link
from beam_xel.index.result_sets import csv_line
from beam_xel.kb.corrections import as_correctable
from beam_xel.web import passages, timeline, wording
from beam_xel.web.asking import Asked
from beam_xel.web.scans import origin_of
from beam_xel.web.site import Site

_SELF = "'self'"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("beam_xel.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "step": partial(quote, safe=":"),
    "title_of": wording.title_of,
    "type_of": wording.type_of,
    "csv_line": csv_line,
    "as_correctable": as_correctable,
    "by_year": lambda facet: {year["value"]: year["count"] for year in facet},
    "bars": timeline.bars,
    "pieces": passages.pieces,
}
_TEMPLATES.tests |= {"lacking_link": lacks_link}
_TEMPLATES.globals |= {
    "TYPE_NAMES": TYPE_NAMES,
    "PRECISE_CONFIDENCE": PRECISE_CONFIDENCE,
    "LABEL_LANGUAGES": wording.LABEL_LANGUAGES,
    "language_name": wording.language_name,
    "date_in_words": wording.date_in_words,
}


def content_policy(pictures: Iterable[str | None] = ()) -> str:
    origins = filter(None, (origin_of(address) for address in pictures if address))
    return (
        f"default-src 'self'; img-src {' '.join([*origins, _SELF])}; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    )


def render(
    request: Request,
    template: str,
    asked: Asked,
    status: int = 200,
    pictures: Iterable[str | None] = (),
    **context: Any,
) -> HTMLResponse:
    site: Site = request.app.state.site
    page = _TEMPLATES.get_template(template).render(
        site=site,
        asked=asked,
        home=urlsplit(site.public_url or "").path,
        lang=wording.readers_language(request, asked.lang),
        parameters=request.query_params.multi_items(),
        **context,
    )
    return HTMLResponse(page, status, {"content-security-policy": content_policy(pictures)})
