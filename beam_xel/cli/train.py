"""`beam-xel train`: a model, or the word space, from nothing."""

from pathlib import Path

import click

from beam_xel.cli.evaluate_options import FILE, fallback_data_option
from beam_xel.cli.options import ManyFilesAFlag, device_option, needing_extra, work_option
from beam_xel.cli.terminal import show_training


@click.command(cls=ManyFilesAFlag)
@fallback_data_option
@click.option(
    "--kb",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The knowledge base that holds the training data's entities, as `make kb` builds it.",
)
@click.option(
    "--epochs", default=16, show_default=True, type=click.IntRange(1), help="Of the fast tagger."
)
@click.option(
    "--word-space", is_flag=True, help="Distil the word space into the file --out instead."
)
@click.option("--tagger", metavar="M", help="Keep this model's tagger, and train the linker alone.")
@click.option(
    "--vectors",
    metavar="FILE...",
    multiple=True,
    type=FILE,
    help="The aligned .vec files that --kb was built with. They are the linker's word space.",
)
@click.option("--linked", metavar="FILE...", multiple=True, type=FILE,
              help="Train the linker on these HIPE, AIDA or WikiANN files instead.")  # fmt: skip
@click.option("--accurate", type=click.Path(path_type=Path), metavar="DIR",
              help="First train the accurate model into DIR, to teach the fast one.")  # fmt: skip
@work_option
@device_option
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The model's folder.")
def train(
    data: Path,
    kb: Path | None,
    epochs: int,
    tagger: str | None,
    vectors: tuple[Path, ...],
    word_space: bool,
    linked: tuple[Path, ...],
    accurate: Path | None,
    work: Path | None,
    device: str | None,
    out: Path,
) -> None:
    """Train the tagger and the linker from nothing. The result serves as --model.

    \b
    Example:
      beam-xel train --kb build/kb --out my-model
      beam-xel train --kb build/kb --accurate my-accurate --out my-fast
    """
    show_training()
    if accurate and (tagger or accurate.resolve() == out.resolve()):
        raise click.UsageError("--accurate needs a folder of its own, and goes without --tagger.")
    if not (kb or word_space):
        raise click.UsageError("Give --kb: `make kb` builds one in build/kb.")
    if not (linked and tagger) and not data.is_dir():
        raise click.UsageError(f"There is no folder {data}. Give --data, the training data.")
    if word_space and vectors:
        raise click.UsageError("--vectors are used as they are. Leave out --word-space.")
    if word_space:
        with needing_extra("distil"):
            from beam_xel.training.vocabulary import choose_vocabulary
            from beam_xel.training.word_space import distil_space
            from beam_xel.vectors.teacher import encode_words

        if out.exists():
            raise click.UsageError(f"{out} exists. Name a new file.")
        out.parent.mkdir(parents=True, exist_ok=True)
        vocabulary = choose_vocabulary(data)
        distil_space(vocabulary, encode_words([word for word, _ in vocabulary]), out)
    elif kb:
        from beam_xel.training.recipe import Recipe, train_models

        train_models(Recipe(data, kb, epochs, out, accurate, tagger, linked, vectors, device, work))
    click.echo(f"Wrote {out}", err=True)
