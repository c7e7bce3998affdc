"""`beam-xel search`: asks a target, and prints the answer for a person or a program."""

import re
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Any, Literal, get_args

import click

from beam_xel.cli.terminal import counted, harmless
from beam_xel.document import TYPE_NAMES, Kind
from beam_xel.index.query import Query, QueryError, Sort
from beam_xel.index.record import heading_of

if TYPE_CHECKING:
    from beam_xel.index.result_sets import Format
    from beam_xel.index.search import Hit, Result
    from beam_xel.index.snippets import Snippet

_FACETS_SHOWN = {
    "people": "People",
    "places": "Places",
    "organisations": "Organisations",
    "tag": "Tags",
    "language": "Languages",
}
_KINDS = {
    "word": "the word, in any form or spelling",
    "exact": "as typed, whatever the case and accents",
    "near": "the word and its near spellings",
    "prefix": "the words that begin so",
}
_HEADING_WIDTH = 15
_OPEN, _CLOSE = "\x02", "\x03"  # stand for the marks while lines are wrapped


def _languages(context: click.Context, parameter: click.Parameter, values: list[str]) -> list[str]:
    if not all(re.fullmatch("[a-zA-Z]{2}", value) for value in values):
        raise click.BadParameter("give a two-letter code, such as fi. Repeat the option for more.")
    return [value.lower() for value in values]


def _label_language(context: click.Context, parameter: click.Parameter, value: str) -> str:
    if not re.fullmatch("[a-zA-Z]{2,3}(-[a-zA-Z]+)*", value):
        raise click.BadParameter("give a language's code, such as fi.")
    return value.lower()


@click.command()
@click.argument("target")
@click.argument("query", nargs=-1)
@click.option("--from", "since", metavar="DATE", help="1871, 1871-05 or 1871-05-10.")
@click.option("--until", metavar="DATE", help="The last year, month or day.")
@click.option(
    "--language",
    "languages",
    metavar="L",
    multiple=True,
    callback=_languages,
    help="The records' language, such as fi.",
)
@click.option("--publication", "publications", metavar="NAME", multiple=True, help="Its full name.")
@click.option("--kind", "kinds", type=click.Choice(get_args(Kind)), multiple=True)
@click.option("--collection", "collections", metavar="NAME", multiple=True)
@click.option("--document", "documents", metavar="KEY", multiple=True, help="One issue or book.")
@click.option("--entity", "entities", metavar="ID", multiple=True, help="Only records linking it.")
@click.option(
    "--tag",
    "tags",
    metavar="TAG",
    multiple=True,
    help="Only records with a name that a tuned model gave this tag, such as BUILDING.",
)
@click.option("--within", metavar="PLACE", help="Only records that name this place or one in it.")
@click.option("--uncertain", is_flag=True, help="Also follow links of low confidence.")
@click.option(
    "--confidence",
    type=float,
    metavar="C",
    help="Follow only links this sure, from 0 to 1, and no names left unlinked.",
)
@click.option("--sort", type=click.Choice(get_args(Sort)), default="relevance", show_default=True)
@click.option("--limit", type=click.IntRange(0), metavar="N", help="10, or all for csv and jsonl.")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Hits to skip.")
@click.option("--cursor", metavar="NEXT", help="Go on from the `next` of an earlier --json answer.")
@click.option("--facet-size", default=10, metavar="N", help="Values of each facet.")
@click.option(
    "--labels",
    "label_language",
    default="en",
    metavar="L",
    callback=_label_language,
    help="Name entities in L.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--format",
    type=click.Choice(["text", "json", "csv", "jsonl"]),
    help="csv gives a row for each hit, and jsonl its whole record.",
)
def search(
    target: str,
    query: tuple[str, ...],
    as_json: bool,
    format: "Literal['text', 'json'] | Format | None",
    limit: int | None,
    **options: Any,
) -> None:
    """Search TARGET for names in any language, entity ids, words and "phrases".

    A hit has every part of QUERY, unless AND, OR, NOT and brackets say otherwise. Type word~ for
    near spellings, word* for any ending, and within:Finland for every place there. Repeat a filter
    to allow several values.

    \b
    Examples:
      beam-xel search my-index Yhdysvallat
      beam-xel search my-index 'Lontoo "cotton market"' --from 1860 --until 1865
      beam-xel search my-index '(cholera~ OR typhus) within:Finland NOT Helsinki'
      beam-xel search http://localhost:9200/papers Q84 --language fr --json
      beam-xel search my-index Lontoo --sort oldest --format csv > hits.csv
    """
    import orjson

    from beam_xel.index.result_sets import result_set
    from beam_xel.index.search import Search
    from beam_xel.index.target import open_target

    if as_json and format not in (None, "json"):
        raise click.UsageError("Give either --json or --format.")
    try:
        asked = Query(" ".join(query), limit=10 if limit is None else limit, **options)
        engine = open_target(target)
        understood = Search(engine, asked)  # refuses a faulty query before a header is printed
        if format == "csv" or format == "jsonl":
            sys.stdout.buffer.writelines(result_set(engine, asked, format, limit))
        elif as_json or format == "json":
            click.echo(orjson.dumps(understood.result()))
        else:
            _show(understood.result())
    except QueryError as error:
        raise click.UsageError(harmless(str(error))) from None


def _show(result: "Result") -> None:
    first = result["offset"] + 1
    width = min(max(shutil.get_terminal_size().columns, 40), 100)
    blocks = [
        [*_understanding(result, width), _total(result, first)],
        *(_hit(number, hit, width) for number, hit in enumerate(result["hits"], first)),
        _facets(result, width),
    ]
    click.echo("\n\n".join("\n".join(lines) for lines in blocks if lines))


def _dim(text: str) -> str:
    return click.style(text, dim=True)


def _wrapped(text: str, width: int, indent: int, lead: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        width,
        initial_indent=lead.ljust(indent),
        subsequent_indent=" " * indent,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _reading(reading: dict[str, Any]) -> str:
    about = reading["description"] or TYPE_NAMES.get(reading["type"])
    return harmless(f"{reading['label']} ({reading['id']})" + (f", {about}" if about else ""))


def _understanding(result: "Result", width: int) -> list[str]:
    parts = result["parts"]
    if place := result["within"]:
        parts = [*parts, {**place, "kind": "within", "excluded": False, "entity": place}]
    lines = []
    for part in parts:
        role = ("not " if part["excluded"] else "") + (
            "within " if part["kind"] == "within" else ""
        )
        name = part["entity"]
        meaning = click.style(_reading(name), fg="cyan") if name else _KINDS[part["kind"]]
        lines.append(f"{role}{click.style(harmless(part['typed']), bold=True)} → {meaning}")
        for other in name["other_readings"] if name else ():
            offer = f"or {_reading(other)}: {counted(other['records'], 'record')}"
            lines += map(_dim, _wrapped(offer, width, 4, "  "))
    if any(part["entity"] and part["entity"]["other_readings"] for part in parts):
        lines.append(_dim("Type an id in place of a name to choose another reading."))
    return lines


def _total(result: "Result", first: int) -> str:
    total, shown = result["total"], len(result["hits"])
    if not total:
        return "No records found. Try fewer words or filters, another spelling, or --uncertain."
    part = f", showing {first:,} to {first + shown - 1:,}" if 0 < shown < total else ""
    return f"{counted(total, 'record')}{part}"


def _hit(number: int, hit: "Hit", width: int) -> list[str]:
    pages = hit["pages"]
    where = pages and (f"p. {pages[0]}" if len(pages) == 1 else f"pp. {pages[0]}–{pages[-1]}")
    title = harmless(heading_of(hit["title"], hit["publication"]) or "Untitled")
    about = (
        hit["publication"] if hit["publication"] != title else None,
        hit["date"] or "undated",
        where,
        hit["language"],
        hit["kind"] if hit["kind"] == "advertisement" else None,
        None if hit["linked"] else "by spelling alone",
    )
    heading = click.style(title if len(title) < width - 4 else title[: width - 6] + "…", bold=True)
    return [
        f"{number:>2}. {heading}",
        "    " + click.style(harmless(" · ".join(map(str, filter(None, about)))), fg="green"),
        *_snippet(hit["snippet"], width),
        "    " + _dim(harmless(f"{hit['collection']}: {hit['source'] or hit['id']}")),
    ]


def _snippet(snippet: "Snippet", width: int) -> list[str]:
    text = harmless(snippet["text"])
    for start, end in reversed(snippet["marks"]):
        text = f"{text[:start]}{_OPEN}{text[start:end]}{_CLOSE}{text[end:]}"
    text = ("…" if snippet["start"] else "") + text.strip() + ("…" if snippet["more"] else "")
    # The brackets mark a match where there is no colour.
    opening = click.style("[", fg="yellow", bold=True, reset=False)
    marks = {ord(_OPEN): opening, ord(_CLOSE): "]" + click.style("")}
    return [line.translate(marks) for line in _wrapped(" ".join(text.split()), width, 4)]


def _facets(result: "Result", width: int) -> list[str]:
    rows: dict[str, str] = {}
    for field, heading in _FACETS_SHOWN.items():
        values = (
            f"{harmless(v['label'])} {_dim(str(v['count']))}" for v in result["facets"][field]
        )
        for value in values:
            row = f"{rows[heading]} · {value}" if heading in rows else value
            if len(click.unstyle(row)) > width - _HEADING_WIDTH and heading in rows:
                break
            rows[heading] = row
    if years := result["facets"]["year"]:
        rows["Years"] = " to ".join(dict.fromkeys([years[0]["label"], years[-1]["label"]]))
    return [_dim(heading.ljust(_HEADING_WIDTH)) + row for heading, row in rows.items()]
