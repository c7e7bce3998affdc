"""`beam-xel link`: annotates files without Beam or an index."""

import posixpath
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beam_xel.cli.link_explained import print_explained
from beam_xel.cli.options import (
    SOME_REJECTED,
    device_option,
    kb_option,
    language_option,
    model_option,
)
from beam_xel.cli.terminal import counted, harmless
from beam_xel.document import Document, Entity, Mention, Rejected
from beam_xel.errors import BeamXelError, UnreadableError

if TYPE_CHECKING:
    from beam_xel.annotator import Annotator
    from beam_xel.collection.discovery import DocumentRef
    from beam_xel.collection.files import File
    from beam_xel.collection.reading import Reading


@click.command()
@click.argument("sources", metavar="FILE...", nargs=-1, required=True)
@kb_option
@model_option
@device_option
@language_option
@click.option(
    "--format",
    type=click.Choice(["json", "hipe", "alto"]),
    default="json",
    show_default=True,
    help="Records as JSON Lines; HIPE TSV's rows with predictions; or tagged copies of the ALTO.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A new folder for --format alto. Without it, a single ALTO file is printed.",
)
@click.option(
    "--gold-mentions", is_flag=True, help="Link the names that the HIPE TSV or ALTO tags already."
)
@click.option(
    "--explain", is_flag=True, help="Show each name's candidates, and what spoke for each."
)
@click.pass_context
def link(
    context: click.Context,
    sources: tuple[str, ...],
    kb: Path | None,
    model: str | None,
    device: str | None,
    language: str | None,
    format: str,
    out: Path | None,
    gold_mentions: bool,
    explain: bool,
) -> None:
    """Find and link the names in each FILE: plain text, HIPE TSV, or anything that `index` reads.

    `-` is standard input. The exit status is 3 if some input was rejected.

    \b
    Examples:
      echo "Hän matkusti Lontooseen." | beam-xel link -
      beam-xel link letter.txt --explain
      beam-xel link dev.tsv --format hipe > predicted.tsv
      beam-xel link delivery/ --format alto --out tagged/
    """
    from beam_xel.collection.discovery import discover
    from beam_xel.collection.texts import split_sources

    if explain and format != "json":
        raise click.UsageError("--explain prints text. Leave out --format.")
    if out and format != "alto":
        raise click.UsageError("--out DIR goes with --format alto.")
    if out and out.exists() and any(out.iterdir()):
        raise BeamXelError(f"{out} holds files already. Name a new or empty folder.")
    texts, deliveries = split_sources([source for source in sources if source != "-"])
    found = list(discover(deliveries))  # a missing source fails before the model loads
    if format == "hipe" and deliveries:
        raise click.UsageError(f"--format hipe needs HIPE TSV, which {deliveries[0]} is not.")
    if format == "alto" and (texts or "-" in sources):
        raise click.UsageError("--format alto needs ALTO. Leave the text files out.")
    refs = [ref for ref in found if not isinstance(ref, Rejected)]
    if format == "alto" and not out and sum(len(ref.pages) for ref in refs) > 1:
        raise click.UsageError("Several ALTO files need a new folder. Add --out DIR.")

    from beam_xel.annotator import Annotator

    run = _Run(
        Annotator.load(model, kb, language, device),
        "explained" if explain else format,
        gold_mentions,
    )
    for text in [*texts, *([None] if "-" in sources else [])]:
        run.link_text(text)
    run.reject([ref for ref in found if isinstance(ref, Rejected)])
    has_several = len({ref.delivery for ref in refs}) > 1
    for ref in refs:
        run.link_document(ref, out and (out / ref.delivery if has_several else out))
    if out:
        click.echo(harmless(f"Wrote {counted(run.pages_written, 'ALTO file')} to {out}."), err=True)
    context.exit(SOME_REJECTED if run.has_rejects else 0)


class _Run:
    def __init__(self, annotator: "Annotator", format: str, gold_mentions: bool) -> None:
        self.has_rejects = False
        self.pages_written = 0
        self._annotator = annotator
        self._format = format
        self._gold_mentions = gold_mentions
        self._header: str | None = None

    def reject(self, rejected: Sequence[Rejected]) -> None:
        for one in rejected:
            click.echo(harmless(f"Rejected {one.path}: {one.reason}"), err=True)
            self.has_rejects = True

    def link_text(self, file: "File | None") -> None:
        """Plain text or HIPE TSV; without a file, from standard input."""
        from beam_xel.collection.files import read_file, read_limited
        from beam_xel.collection.texts import read_text
        from beam_xel.formats.hipe import is_hipe, read_hipe
        from beam_xel.formats.text import decode

        as_hipe = self._format == "hipe"
        name = file.name if file else "standard input"
        with self._rejecting(name):
            data = read_file(file) if file else read_limited(sys.stdin.buffer)
            key = posixpath.join(Path(file.location).parent.name, file.path) if file else "stdin"
            text = decode(data)
            if not is_hipe(text):
                if as_hipe or self._gold_mentions:
                    raise UnreadableError("not HIPE TSV, whose first line names its columns")
                self._print([read_text(text, key)])
                return
            hipe = read_hipe(text, key)
            self._note_if_unmarked(name, hipe.documents)
            if not as_hipe:
                self._print(hipe.documents)
                return
            annotated = self._annotate(hipe.documents)
            # Several files come out as one, under a single line of column names.
            header, _, rows = hipe.with_predictions(annotated).partition("\n")
            if self._header not in (None, header):
                raise UnreadableError("its columns differ from the first file's; link it apart")
            click.echo((rows if self._header else f"{header}\n{rows}").encode(), nl=False)
            self._header = header

    def link_document(self, ref: "DocumentRef", out: Path | None) -> None:
        from beam_xel.collection.entity_tags import with_tagged_mentions
        from beam_xel.collection.reading import read_with_origins

        reading = read_with_origins(ref)
        self.reject(reading.rejected)
        if not (document := reading.document):
            return
        with self._rejecting(ref.path):
            if self._gold_mentions:
                document = with_tagged_mentions(reading, document)
            self._note_if_unmarked(ref.path, [document])
            if self._format == "alto":
                self._write_alto(ref, reading, self._annotate([document])[0], out)
            else:
                self._print([document])

    def _note_if_unmarked(self, name: str, documents: Sequence[Document]) -> None:
        """It is not rejected: among many files, one may well hold no names."""
        if self._gold_mentions and not any(a.mentions for d in documents for a in d.articles):
            note = f"Note: {name} marks no names, so none is linked."
            click.echo(harmless(f"{note} Leave out --gold-mentions to have them found."), err=True)

    def _annotate(self, documents: Sequence[Document]) -> list[Document]:
        return self._annotator.annotate(documents, self._gold_mentions)

    def _print(self, documents: Sequence[Document]) -> None:
        import orjson

        from beam_xel.index.record import records_of

        if self._format == "explained":
            print_explained(self._annotator, documents, self._gold_mentions)
            return
        for document in self._annotate(documents):
            for record in records_of(document, self._annotator.kb.entity):
                click.echo(orjson.dumps(record))

    def _write_alto(
        self, ref: "DocumentRef", reading: "Reading", annotated: Document, out: Path | None
    ) -> None:
        from beam_xel.collection.entity_tags import tags_by_file
        from beam_xel.collection.files import read_file
        from beam_xel.collection.fixity import Fixity
        from beam_xel.collection.mets import Mets
        from beam_xel.formats.alto_tags import write_tags

        fixity = Fixity()
        for found, tags in tags_by_file(reading, annotated, self._sure_entity):
            with self._rejecting(found.file.name):
                if found.format != "ALTO":
                    raise UnreadableError(f"it is {found.format}, and tags go into ALTO only")
                data = read_file(found.file)
                tagged = write_tags(data, tags)
                if not out:
                    click.echo(tagged, nl=False)
                    return
                _write(out / found.file.path, tagged)
                fixity.note(found.file.path, data, tagged)
                self.pages_written += 1
        if not out:
            return
        for found in ref.descriptions:  # with its METS, the copy is a delivery again
            data = read_file(found.file)
            if ref.is_listed and found.format == "METS":
                data = fixity.updated(data, Mets(data, posixpath.dirname(found.file.path)).paths())
            _write(out / found.file.path, data)

    def _sure_entity(self, mention: Mention) -> Entity | None:
        """A tag has no room for a confidence, so a doubtful link is left out."""
        from beam_xel.index.record import PRECISE_CONFIDENCE

        if mention.entity and mention.confidence >= PRECISE_CONFIDENCE:
            # A tuned model also links to entities that the knowledge base lacks.
            return self._annotator.kb.entity(mention.entity) or Entity(mention.entity, None, {})
        return None

    @contextmanager
    def _rejecting(self, path: str) -> Iterator[None]:
        try:
            yield
        except UnreadableError as error:
            self.reject([Rejected(path, str(error))])


def _write(path: Path, data: bytes) -> None:
    if path.exists() and path.read_bytes() != data:
        raise UnreadableError(f"another file was written to {path}; link its delivery apart")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
