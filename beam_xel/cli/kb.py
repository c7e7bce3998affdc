"""`beam-xel kb`: the group of commands, and `show`, which prints what a knowledge base holds."""

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beam_xel.cli.kb_add import add
from beam_xel.cli.kb_build import build
from beam_xel.cli.kb_download import download
from beam_xel.cli.options import kb_option
from beam_xel.cli.terminal import harmless
from beam_xel.document import TYPE_NAMES, Entity
from beam_xel.errors import BeamXelError
from beam_xel.kb.citing import AUTHORITY_FILES, links_of, years_of

if TYPE_CHECKING:
    from beam_xel.kb.pack import KnowledgeBase

_ALIASES_SHOWN = 12


@click.group()
def kb() -> None:
    """Build and inspect the knowledge base that names are linked to.

    \b
    Example:
      beam-xel kb download --language fi --no-wikidata
      beam-xel kb build --wikipedia dumps/fiwiki-* --out my-kb
      beam-xel kb show Lontoo --kb my-kb
    """


kb.add_command(download)
kb.add_command(build)
kb.add_command(add)


@kb.command()
@click.argument("name", nargs=-1, required=True)
@kb_option
@click.option("--limit", type=click.IntRange(1), default=5, metavar="N", show_default=True,
              help="The most namesakes to show.")  # fmt: skip
def show(name: tuple[str, ...], kb: Path | None, limit: int) -> None:
    """Show the entities that bear NAME in any language, the likeliest first, or the one with an id.

    \b
    Example:
      beam-xel kb show Lontoo
      beam-xel kb show Q84 --kb my-kb
    """
    from beam_xel.kb.starter import open_kb

    base = open_kb(kb)
    wanted = harmless(" ".join(name)).strip()
    by_id = base.entity(wanted) or base.entity(wanted.upper())
    entities = [by_id] if by_id else base.named(wanted)
    if not entities:
        remedy = "Try another spelling" + ("." if kb else ", or a larger one with --kb.")
        raise BeamXelError(f'The knowledge base has no name or id "{wanted}". {remedy}')
    cards = (_lines(base, entity, in_full=bool(by_id)) for entity in entities[:limit])
    click.echo("\n\n".join(map("\n".join, cards)))
    if len(entities) > limit:
        click.echo(f"\n{len(entities) - limit} more; --limit {len(entities)} shows all.", err=True)


def _lines(base: "KnowledgeBase", entity: Entity, in_full: bool) -> Iterator[str]:
    title = click.style(harmless(entity.label()), bold=True)
    kind = TYPE_NAMES[entity.type] if entity.type else "type unknown"
    yield f"{title}  {harmless(entity.id)}  {kind}"
    aliases = entity.aliases if in_full else entity.aliases[:_ALIASES_SHOWN]
    hidden = len(entity.aliases) - len(aliases)
    facts = {
        "About": entity.description,
        "Years": _years(entity),
        "In": " > ".join(_label(base, parent) for parent in entity.parents),
        "Location": entity.coordinates and "{}, {}".format(*entity.coordinates),
        "Wikipedia": links_of(entity).get("Wikipedia"),
        "Ids": ", ".join(
            f"{AUTHORITY_FILES[key].name} {id}" for key, id in entity.authorities.items()
        ),
        "Popularity": f"{entity.popularity:g}",
        "Names": _labels_by_language(entity),
        "Also": "; ".join(aliases) + (f"; and {hidden} more" if hidden else ""),
    }
    for heading, text in facts.items():
        if text:
            yield from textwrap.wrap(
                harmless(text),
                min(shutil.get_terminal_size().columns, 100),
                initial_indent=f"  {heading:<12}",
                subsequent_indent=" " * 14,
                break_long_words=False,
                break_on_hyphens=False,
            )


def _label(base: "KnowledgeBase", entity_id: str) -> str:
    entity = base.entity(entity_id)
    return entity.label() if entity else entity_id


def _years(entity: Entity) -> str:
    start, end = years_of(entity)
    if start and end:
        return f"{start} to {end}"
    began, ended = ("born", "died") if entity.type == "PER" else ("from", "until")
    return f"{began} {start}" if start else end and f"{ended} {end}"


def _labels_by_language(entity: Entity) -> str:
    languages = defaultdict(list)
    for language, label in entity.labels.items():
        languages[label].append(language)
    return "; ".join(f"{label} ({' '.join(codes)})" for label, codes in languages.items())
