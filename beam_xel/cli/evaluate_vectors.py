"""`beam-xel evaluate translation` and `relatedness`: the word space and the entity vectors."""

from pathlib import Path

import click

from beam_xel.cli.evaluate_options import FILE, data_folder, fallback_data_option, files_argument
from beam_xel.cli.options import data_option, kb_option, needing_extra
from beam_xel.cli.table import print_table


@click.command()
@data_option
def translation(data: Path) -> None:
    """Word-translation precision of the word space and of its teacher, on MUSE's dictionaries.

    \b
    Example:
      beam-xel evaluate translation
    """
    with needing_extra("distil"):
        from beam_xel.vectors.teacher import encode_words
    from beam_xel.evaluation.translation import LANGUAGES, read_test_words, translation_precision
    from beam_xel.vectors.lexicon import open_lexicon
    from beam_xel.vectors.space import bundled_space

    lexicon = open_lexicon(bundled_space())
    table: dict[str, dict[str, float]] = {language: {} for language in LANGUAGES}
    for language, row in table.items():
        for draw, words in read_test_words(data, language).items():
            teacher = translation_precision(words, lambda w: encode_words(w).astype("float32"))
            ours = translation_precision(words, lambda w: lexicon(w)[0])
            row |= {
                f"{draw}: teacher": teacher,
                f"{draw}: ours": ours,
                f"{draw}: ratio": ours / teacher,
            }
    print_table("Language", table)


@click.command()
@files_argument
@fallback_data_option
@kb_option
@click.option("--titles", type=FILE, help="Lines of title, tab, page id, for Ceccarelli's files.")
def relatedness(files: tuple[Path, ...], data: Path, kb: Path | None, titles: Path | None) -> None:
    """Entity vectors against judgements of relatedness.

    Ceccarelli's format gives NDCG and MAP; KORE, WiRe and WikiSim give rank correlation.

    \b
    Example:
      beam-xel evaluate relatedness --kb build/kb
      beam-xel evaluate relatedness test.svm --titles wiki_name_id_map.txt --kb my-kb
    """
    from beam_xel.evaluation.relatedness import read_set, score_sets
    from beam_xel.kb.starter import open_kb

    paths = files or sorted(data_folder(data, "relatedness").glob("*.gz"))
    sets = {
        str(path) if files else path.name.split(".")[0]: read_set(path, titles) for path in paths
    }
    print_table("Set", score_sets(sets, open_kb(kb)), with_mean=False)
