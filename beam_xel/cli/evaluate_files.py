"""`beam-xel evaluate files`: HIPE's measures of any system's output."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from beam_xel.cli.evaluate_options import FILE
from beam_xel.cli.table import print_table

if TYPE_CHECKING:
    from beam_xel.evaluation.pairing import Score

_CUTOFFS = (3, 5)


@click.command()
@click.argument("gold", type=FILE)
@click.argument("predicted", type=FILE)
@click.option("--column", default="NE-COARSE-LIT", show_default=True,
              help="The column of types to score.")  # fmt: skip
@click.option("--tagset", type=FILE, help="Types that count though GOLD lacks them, one a line.")
@click.option("--relaxed", type=FILE, help="HIPE's table of QIDs that count as the same.")
@click.option("--spans-2020", is_flag=True,
              help="As in HIPE 2020, a run of equal links is one mention.")  # fmt: skip
def files(
    gold: Path,
    predicted: Path,
    column: str,
    tagset: Path | None,
    relaxed: Path | None,
    spans_2020: bool,
) -> None:
    """Score one HIPE TSV file against another, as the HIPE scorer does.

    \b
    Example:
      beam-xel link dev.tsv --format hipe > predicted.tsv
      beam-xel evaluate files dev.tsv predicted.tsv
    """
    from functools import partial

    from beam_xel.evaluation.annotated import read_text
    from beam_xel.evaluation.hipe_files import Comparison, read_mapping

    comparison = Comparison(gold, predicted)
    types = comparison.recognition(column, read_text(tagset).split() if tagset else ())
    scores = {"NER strict": types.score(strict=True), "NER fuzzy": types.score(strict=False)}
    scores |= {f"NER strict, {label}": types.score(True, label) for label in types.labels}
    if comparison.has_gold_links:
        same_as = read_mapping(relaxed) if relaxed else None
        linking = partial(comparison.linking, by_runs=spans_2020, same_as=same_as)
        for best in (1, *_CUTOFFS) if comparison.lists_several_links else (1,):
            links = linking(best)
            scores[f"Linking strict @{best}"] = links.score(strict=True)
            scores[f"Linking fuzzy @{best}"] = links.score(strict=False)
        scores["Linking fuzzy @1, without NIL"] = linking(with_nil=False).score(strict=False)
    print_table("Measure", {name: _row(score) for name, score in scores.items()}, with_mean=False)


def _row(score: "Score") -> dict[str, float]:
    return {
        **{"Precision": score.precision, "Recall": score.recall, "F1": score.f1},
        **{"Correct": score.correct, "Predicted": score.predicted, "Gold": score.gold},
    }
