"""`beam-xel tune`: adapts a model to annotated files."""

from pathlib import Path

import click

from beam_xel.cli.evaluate_options import FILE
from beam_xel.cli.options import device_option, kb_option, model_option
from beam_xel.cli.table import print_table
from beam_xel.cli.terminal import counted, harmless, show_training


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@kb_option
@model_option
@device_option
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR",
              help="The tuned model's folder. It serves as --model.")  # fmt: skip
def tune(
    files: tuple[Path, ...], kb: Path | None, model: str | None, device: str | None, out: Path
) -> None:
    """Adapt a model to annotated files: their types, their spans, and their names and links.

    A FILE is HIPE TSV, AIDA or linked WikiANN. A tenth of the text is held out, to stop the
    training and to give the scores that are printed.

    \b
    Example:
      beam-xel tune our-pages.tsv --kb my-kb --out my-model
      beam-xel index delivery/ --to my-index --kb my-kb --model my-model
    """
    from beam_xel.evaluation.annotated import read_annotated
    from beam_xel.kb.starter import open_kb
    from beam_xel.model import Model, check_out, model_folder

    check_out(out)
    folder, knowledge = model_folder(model), open_kb(kb)
    documents = [d for path in files for d in read_annotated(path, knowledge)]

    from beam_xel.annotator import Annotator
    from beam_xel.tagging.encoder import checked_device
    from beam_xel.training.encoded import KeptStates
    from beam_xel.training.tuning import held_out_measures, hold_out, remembering, tune_model

    show_training()
    checked_device(device)
    before = Model.load(folder)
    learned, held_out = hold_out(documents)
    encoder = KeptStates(device) if before.tagger.accurate else None
    after = tune_model(before, learned, held_out, knowledge, encoder)
    # The held-out links go into the saved model, but not into the one that is scored.
    remembering(after, held_out).save(out)
    table = {
        name: held_out_measures(Annotator(own, knowledge, None, encoder), held_out)
        for name, own in (("before", before), ("after", after))
    }
    print_table("Held out", table, with_mean=False)
    mentions = [
        m for d in (*learned, *held_out) for article in d.articles for m in article.mentions
    ]
    judged = sum(len(document.articles[0].mentions) for document in held_out)
    types = ", ".join(sorted({mention.tag or mention.type for mention in mentions}))
    note = f"Scored on {judged:,} of {counted(len(mentions), 'name')}. The files mark {types}."
    click.echo(harmless(f"{note} Wrote {out}."), err=True)
