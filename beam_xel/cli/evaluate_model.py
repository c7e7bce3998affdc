"""`beam-xel evaluate linking` and the others that score a model on annotated text."""

import random
from pathlib import Path

import click

from beam_xel.cli.evaluate_options import (
    data_folder,
    fallback_data_option,
    files_argument,
    part_option,
)
from beam_xel.cli.options import data_option, kb_option, model_option
from beam_xel.cli.table import print_table
from beam_xel.progress import progress_bar

_ENGLISH_SETS = ("ace2004", "aquaint", "msnbc", "cweb", "wiki")


@click.command()
@files_argument
@fallback_data_option
@kb_option
@model_option
@part_option
@click.option("--own-types", is_flag=True, help="Score every type, by the set's own names.")
@click.option(
    "--validation", is_flag=True, help="Score the files kept for comparing designs instead."
)
def linking(
    files: tuple[Path, ...],
    data: Path,
    kb: Path | None,
    model: str | None,
    part: str,
    own_types: bool,
    validation: bool,
) -> None:
    """Recognition and linking on each FILE, or on the HIPE-2022 dev sets.

    A FILE is HIPE TSV, AIDA, linked WikiANN or WNED.

    \b
    Example:
      beam-xel evaluate linking --kb build/kb
      beam-xel evaluate linking our-pages.tsv --kb my-kb --model my-model
    """
    if files and validation:
        raise click.UsageError("Give FILE or --validation, not both.")
    if not files:
        data_folder(data, "hipe")
    from beam_xel.annotator import Annotator
    from beam_xel.evaluation import splits
    from beam_xel.evaluation.annotated import read_annotated
    from beam_xel.evaluation.measures import linking_measures, predict

    annotator = Annotator.load(model, kb)
    if files:
        sets = {str(path): read_annotated(path, annotator.kb, part) for path in files}
    else:
        sets = splits.read_splits(data, splits.VALIDATION if validation else splits.REPORTED)
    rows = progress_bar(sets.items(), unit="set")
    print_table(
        "Set",
        {name: linking_measures(gold, predict(annotator, gold), own_types) for name, gold in rows},
    )


@click.command()
@files_argument
@fallback_data_option
@kb_option
@model_option
@part_option
def english(
    files: tuple[Path, ...], data: Path, kb: Path | None, model: str | None, part: str
) -> None:
    """Linking alone, over the mentions whose entity is in the knowledge base.

    This is the measure of Linhares Pontes et al. (2020). Without FILE, it scores ACE2004,
    AQUAINT, MSNBC, CWEB and WIKI. A FILE may be AIDA, or WikiANN in any language.

    \b
    Example:
      beam-xel evaluate english --kb build/kb
      beam-xel evaluate english AIDA-YAGO2-dataset.tsv --part testb --kb my-kb
    """
    paths = {str(path): path for path in files} or {
        name: data_folder(data, "ed/wned") / f"{name}.jsonl.gz" for name in _ENGLISH_SETS
    }
    from beam_xel.annotator import Annotator
    from beam_xel.evaluation.annotated import read_annotated
    from beam_xel.evaluation.disambiguation import disambiguate

    annotator = Annotator.load(model, kb)
    annotator.linker.least_confidence = 0  # The paper's measure has no NIL.
    sets = {name: read_annotated(path, annotator.kb, part) for name, path in paths.items()}
    table: dict[str, dict[str, float]] = {}
    for name, gold in progress_bar(sets.items(), unit="set"):
        score, linked = disambiguate(annotator, gold)
        table[name] = {
            "Linked mentions": linked,
            "In the knowledge base": score.gold,
            "Share": score.gold / max(linked, 1),
        }
        if score.gold:
            table[name] |= {"Precision": score.precision, "Recall": score.recall, "F1": score.f1}
    print_table("Set", table)


@click.command()
@data_option
@kb_option
@model_option
def recognition(data: Path, kb: Path | None, model: str | None) -> None:
    """Strict NER F1 on modern Croatian, Estonian and Slovene, clean and with OCR damage.

    \b
    Example:
      beam-xel evaluate recognition --kb build/kb
    """
    from beam_xel.annotator import Annotator
    from beam_xel.document import Document
    from beam_xel.evaluation import columns, noise, scores, splits

    annotator, rng = Annotator.load(model, kb), random.Random(0)
    table: dict[str, dict[str, float]] = {name: {} for name in splits.REPORTED_COLUMNS}
    for name, row in table.items():
        clean = list(
            map(columns.as_article, columns.read_columns(data / f"data/ner/{name}.tsv.gz"))
        )
        for rate in (0, 0.05):
            gold, _ = noise.damage_documents([Document(name, name, tuple(clean))], rate, rng)
            row[f"{rate:.0%} of characters damaged"] = scores.recognition(
                gold, annotator.annotate(gold)
            ).f1
    print_table("Set", table)


@click.command()
@kb_option
@model_option
def inflection(kb: Path | None, model: str | None) -> None:
    """How many inflected place names are found and linked rightly in fi, et, hr and sl.

    The sentences are model-written and model-labelled, and no model learns from them.

    \b
    Example:
      beam-xel evaluate inflection --kb build/kb
    """
    from beam_xel.annotator import Annotator
    from beam_xel.evaluation import marked, scores

    annotator, table = Annotator.load(model, kb), {}
    for language, gold in marked.read_folder(marked.INFLECTED).items():
        score = scores.linking(gold, annotator.annotate(gold), with_nil=False)
        table[language] = {"Names": score.gold, "Linked rightly": score.recall}
    print_table("Language", table)
