"""`beam-xel inspect`: a dry run that tells what a delivery holds."""

import json
from collections import Counter
from typing import TYPE_CHECKING

import click

from beam_xel.cli.options import SOME_REJECTED
from beam_xel.cli.terminal import command, counted, harmless
from beam_xel.document import Rejected
from beam_xel.progress import progress_bar

if TYPE_CHECKING:
    from beam_xel.collection.survey import Survey

_NAMES_SHOWN = 8


@click.command()
@click.argument("sources", metavar="SRC...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with nothing cut.")
@click.pass_context
def inspect(context: click.Context, sources: tuple[str, ...], as_json: bool) -> None:
    """Tell what each SRC (a folder, file, glob or archive) holds, and write nothing.

    It reads every page as `index` would. The exit status is 3 if some input would be rejected.

    \b
    Example:
      beam-xel inspect delivery.zip
    """
    from beam_xel.collection.discovery import discover
    from beam_xel.collection.survey import Survey

    survey = Survey()
    layout = "Reading: {desc}{n:,} files found, {elapsed}"
    with progress_bar(bar_format=layout) as bar:
        for found in discover(sources, on_file=bar.update):
            if isinstance(found, Rejected):
                survey.rejected.append(found)
            else:
                survey.add(found)
                bar.set_description_str(f"{counted(survey.pages, 'page')} read, ", refresh=False)
                bar.update(0)
    if as_json:
        facts = {name: value for name, value in vars(survey).items() if not name.startswith("_")}
        click.echo(json.dumps(facts, indent=2, default=vars))
    else:
        click.echo("\n".join(map(harmless, _summary(survey))))
        if survey.documents:
            click.echo(f"\nTry: {command('index', *sources[:3], '--to', 'my-index')}", err=True)
    context.exit(SOME_REJECTED if survey.rejected else 0)


def _summary(survey: "Survey") -> list[str]:
    described = Counter({f"with {name}": n for name, n in survey.descriptions.items()})
    described["of loose pages"] = survey.documents - described.total()
    dates = " to ".join(dict.fromkeys(filter(None, (survey.first_date, survey.last_date))))
    undated = f"; {counted(survey.undated, 'document')} undated" if survey.undated else ""
    blank = f"; {survey.pages_without_text:,} without text" if survey.pages_without_text else ""
    confidence = survey.ocr_confidence
    rated = "" if confidence is None else f"; mean OCR confidence {confidence:.2f}"
    kinds = survey.records.most_common()
    rows = {
        "Documents": [f"{survey.documents:,}{_parts(+described)}"],
        "Titles": _names(survey.titles),
        "Dates": [dates + undated if dates else "none given"],
        "Pages": [f"{survey.pages:,}{_parts(survey.formats)}{blank}"],
        "Words": [f"{survey.words:,}{rated}"],
        "Records": [", ".join(counted(count, kind) for kind, count in kinds) or "none"],
        "Languages": [
            f"{_shares(survey.languages)} (declared: {_shares(survey.declared_languages)})"
        ],
        "Rights": _names(survey.rights),
        "Problems": [f"{one.path}: {one.reason}" for one in survey.rejected] or ["none"],
    }
    return [
        f"{'' if place else heading:<11}{line}"
        for heading, lines in rows.items()
        for place, line in enumerate(lines)
    ]


def _parts(counts: Counter[str]) -> str:
    parts = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
    return f" ({parts})" if parts else ""


def _names(counts: Counter[str]) -> list[str]:
    lines = [f"{name} ({counted(n, 'document')})" for name, n in counts.most_common(_NAMES_SHOWN)]
    if len(counts) > _NAMES_SHOWN:
        lines.append(f"and {len(counts) - _NAMES_SHOWN:,} more")
    return lines or ["none given"]


def _shares(counts: Counter[str]) -> str:
    shares = ((name, count / counts.total()) for name, count in counts.most_common())
    return ", ".join(f"{name} {share:.0%}" for name, share in shares if share >= 0.005) or "none"
