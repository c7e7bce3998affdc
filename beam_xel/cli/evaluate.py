"""`beam-xel evaluate`: scores against annotated data, as Markdown tables."""

import click

from beam_xel.cli.evaluate_files import files
from beam_xel.cli.evaluate_model import english, inflection, linking, recognition
from beam_xel.cli.evaluate_noise import noise
from beam_xel.cli.evaluate_tuning import ablation, tuning
from beam_xel.cli.evaluate_vectors import relatedness, translation


@click.group(
    commands=[
        *(ablation, english, files, inflection, linking),
        *(noise, recognition, relatedness, translation, tuning),
    ]
)
def evaluate() -> None:
    """Score a model, a file of predictions, the entity vectors or the word space.

    \b
    Example:
      beam-xel evaluate linking --kb build/kb
      beam-xel evaluate files gold.tsv predicted.tsv
    """
