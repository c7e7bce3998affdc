"""`beam-xel kb add`: a library's own entities and corrections, from a spreadsheet."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beam_xel.cli.options import kb_option
from beam_xel.cli.terminal import command, counted, harmless
from beam_xel.errors import BeamXelError
from beam_xel.folders import replacing

if TYPE_CHECKING:
    from beam_xel.kb.correcting import Review
    from beam_xel.kb.pack import KnowledgeBase

_NOTES_SHOWN = 5


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True,
                type=click.Path(exists=True, dir_okay=False, path_type=Path))  # fmt: skip
@kb_option
@click.option("--out", metavar="DIR", type=click.Path(file_okay=False, path_type=Path),
              help="Correct a copy in this folder, and leave --kb as it is.")  # fmt: skip
@click.option("--replace", is_flag=True, help="Drop all earlier corrections first.")
def add(files: tuple[Path, ...], kb: Path | None, out: Path | None, replace: bool) -> None:
    """Add local people and places, more names, and names never to link, from CSV files.

    \b
    A file looks like this; docs/corrections.md lists the other columns:
      action,name,id,type
      link,Hilja Korpela,local:korpela,person
      link,Aurajoen kaupunki,Q38511
      never,Victoria,Q9439

    \b
    Example:
      beam-xel kb add corrections.csv --out my-kb    # begins with a copy of the starter
      beam-xel kb add corrections.csv --kb my-kb
    """
    from beam_xel.kb.correcting import add_corrections
    from beam_xel.kb.pack import MANIFEST, KnowledgeBase, PackFiles
    from beam_xel.kb.sheets import read_sheet
    from beam_xel.kb.starter import starter_folder

    if not (target := out or kb):
        raise click.UsageError("Give --kb DIR to correct, or --out DIR for a copy of the starter.")
    sheets = {path: read_sheet(path) for path in files}
    if not replace and not any(sheet.rows for sheet in sheets.values()):
        raise BeamXelError("There is a header but no row. Add rows, or --replace to drop them all.")
    if out and not (out / MANIFEST).exists():
        source = PackFiles(kb or starter_folder()).folder
        if out.resolve().is_relative_to(source.resolve()):
            raise click.UsageError("Name a folder outside --kb as --out.")
        with replacing(out, MANIFEST) as copy:
            shutil.copytree(source, copy, copy_function=shutil.copyfile, dirs_exist_ok=True)
            review = add_corrections(copy, sheets, replace)
    else:
        if PackFiles(target).hash != PackFiles(kb or target).hash:
            raise BeamXelError(f"{out} holds another knowledge base. Name a new folder as --out.")
        review = add_corrections(target, sheets, replace)

    corrected = KnowledgeBase(target)
    lines = [
        f"Note: {path} has columns that are not used: {', '.join(sheet.ignored)}."
        for path, sheet in sheets.items()
        if sheet.ignored
    ]
    lines += _report(review, corrected)
    click.echo("\n".join(map(harmless, lines)), err=True)


def _report(review: "Review", kb: "KnowledgeBase") -> Iterator[str]:
    from beam_xel.kb.corrections import LINK, NEVER
    from beam_xel.kb.overlay import RIVAL_POPULARITY

    rules = list(review.changes.rules.values())
    if known := list(dict.fromkeys(review.facts_left_out)):
        yield (
            f"Note: only the names were taken for {counted(len(known), 'id')} that the knowledge "
            f"base has already: {', '.join(known[:_NOTES_SHOWN])}."
        )
    rivals = [
        f"Note: {rule.name} is also {other.label()} ({other.id}), which may win. "
        f"Write `always` for `link` if it always means {rule.id}."
        for (key, _), rule in review.changes.rules.items()
        if rule.action == LINK and key in kb.pack.names
        for other in kb.named(rule.name)[:2]
        if other.id != rule.id and other.popularity >= RIVAL_POPULARITY
    ]
    yield from rivals[:_NOTES_SHOWN]
    if len(rivals) > _NOTES_SHOWN:
        yield f"Note: and {len(rivals) - _NOTES_SHOWN:,} more such namesakes."
    nevers = sum(rule.action == NEVER for rule in rules)
    entities = len(review.changes.entities)
    yield (
        f"Corrected {kb.folder}: {entities:,} local {'entity' if entities == 1 else 'entities'}, "
        f"{counted(len(rules) - nevers, 'name')} to link, {nevers:,} never to link."
    )
    if rules:
        yield f"Try: {command('kb', 'show', rules[0].id, '--kb', str(kb.folder))}"
