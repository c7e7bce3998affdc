"""`beam-xel evaluate tuning` and `ablation`, which train models in order to score them."""

from pathlib import Path

import click

from beam_xel.cli.options import data_option, device_option, kb_option, model_option, work_option
from beam_xel.cli.table import print_table


@click.command()
@data_option
@kb_option
@model_option
@device_option
@work_option
def tuning(
    data: Path, kb: Path | None, model: str | None, device: str | None, work: Path | None
) -> None:
    """Tune the model for each HIPE-2022 set, and score it on that set's dev documents.

    A set without a train split is cross-validated by document.

    \b
    Example:
      beam-xel evaluate tuning --kb build/kb --model accurate
    """
    from beam_xel.evaluation import scores
    from beam_xel.evaluation.measures import linking_measures
    from beam_xel.kb.starter import open_kb
    from beam_xel.model import Model, model_folder
    from beam_xel.training.cross_validation import cross_validate
    from beam_xel.training.encoded import KeptStates

    loaded = Model.load(model_folder(model))
    encoder = KeptStates(device, work) if loaded.tagger.accurate else None
    table = {}
    for name, (gold, tuned, looked_up) in cross_validate(loaded, data, open_kb(kb), encoder):
        table[name] = linking_measures(gold, tuned, own_types=True) | {
            "The same, three types": scores.linking(gold, tuned.given, with_nil=True).f1,
            "Look-up": scores.linking(gold, looked_up, with_nil=True).f1,
        }
    print_table("Set", table)


@click.command()
@data_option
@kb_option
def ablation(data: Path, kb: Path | None) -> None:
    """What each step of the linker adds: prior, local context, coherence, features, tuning.

    \b
    Example:
      beam-xel evaluate ablation --kb build/kb
    """
    from beam_xel.kb.starter import open_kb
    from beam_xel.model import Model, model_folder
    from beam_xel.training.ablation import ablate

    print_table("Step", ablate(Model.load(model_folder(None)), data, open_kb(kb)), with_mean=False)
