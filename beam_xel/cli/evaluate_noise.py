"""`beam-xel evaluate noise`: F1 against the rate of OCR errors."""

from itertools import product
from pathlib import Path

import click

from beam_xel.cli.options import data_option, kb_option, model_option, needing_extra
from beam_xel.cli.table import print_table
from beam_xel.progress import progress_bar

_PLOTS = (".svg", ".png", ".pdf")


@click.command()
@data_option
@kb_option
@model_option
@click.option("--percent", "percents", multiple=True, type=click.IntRange(0, 50), metavar="P",
              default=(2, 5, 10, 15, 20), show_default=True,
              help="An error rate to score besides 0, up to 50. May be repeated.")  # fmt: skip
@click.option("--seed", default=0, show_default=True, help="Picks the errors.")
@click.option("--plot", "plot_file", type=click.Path(dir_okay=False, path_type=Path),
              help="Also draw each set's curve, as .svg, .png or .pdf.")  # fmt: skip
def noise(
    data: Path,
    kb: Path | None,
    model: str | None,
    percents: tuple[int, ...],
    seed: int,
    plot_file: Path | None,
) -> None:
    """Mean F1 on the HIPE-2022 dev sets as character errors are added to their text.

    The errors come from the model of OCR that also damages the training text, so real errors
    at the same rate may cost more.

    \b
    Example:
      beam-xel evaluate noise --kb build/kb --plot noise.svg
    """
    if plot_file:
        if plot_file.suffix not in _PLOTS or not plot_file.parent.is_dir():
            raise click.UsageError(
                f"--plot needs a name that ends in {', '.join(_PLOTS)}, in a folder that exists."
            )
        with needing_extra("plot"):
            from beam_xel.evaluation.robustness_plot import plot
    from beam_xel.annotator import Annotator
    from beam_xel.evaluation import splits
    from beam_xel.evaluation.robustness import Point, mean_curve, measure

    sets, annotator = splits.read_splits(data, splits.REPORTED), Annotator.load(model, kb)
    steps = sorted({0, *percents})
    curves: dict[str, list[Point]] = {name: [] for name in sets}
    for name, percent in progress_bar(list(product(sets, steps)), unit="run"):
        curves[name].append(measure(annotator, sets[name], percent / 100, seed))
    clean, *_ = means = mean_curve(curves)
    table: dict[str, dict[str, float | str]] = {
        f"{percent}%": {
            "Measured": f"{point.error_rate:.2%}",
            "Link F1": point.link_f1,
            "Link F1 kept": _share(point.link_f1, clean.link_f1),
            "NER F1": point.ner_f1,
            "NER F1 kept": _share(point.ner_f1, clean.ner_f1),
        }
        for percent, point in zip(steps, means, strict=True)
    }
    print_table("Errors added", table, with_mean=False)
    if plot_file:
        plot(curves, plot_file)


def _share(score: float, clean: float) -> str:
    return f"{score / clean:.1%}" if clean else ""
