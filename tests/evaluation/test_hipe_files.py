"""`evaluate files`, and its agreement with the HIPE scorer's own fixtures."""

import gzip
import json

import pytest

from beam_xel.evaluation import scores
from beam_xel.evaluation.annotated import read_text
from beam_xel.evaluation.hipe_files import Comparison
from beam_xel.formats.hipe import read_hipe

BUNDLE = "{}_bundle3_de_2020"
# The files, the end of the expected results' name, and how the scorer was called.
RECOGNITION = [
    ("ner-1-{}", "tsv.ner-coarse-lit_ref_results", "NE-COARSE-LIT"),
    ("ner-2-{}", "tsv.coarse-lit_ref_results", "NE-COARSE-LIT"),
    ("ner-2-{}", "tsv.fine-lit_ref_results", "NE-FINE-LIT"),
    ("ner-2-{}", "tsv.nested_ref_results", "NE-NESTED"),
    ("ner-2-IOBES-{}", "tsv.coarse-lit_ref_results", "NE-COARSE-LIT"),
    ("ner-lit-coarse-3-{}", "tsv.ref_results", "NE-COARSE-LIT"),
    ("ner-lit-coarse-4-{}", "tsv.ref_results", "NE-COARSE-LIT"),
    (BUNDLE, "ref_results_nerc_fine", "NE-FINE-LIT"),
]
LINKING = [
    ("nel-1-{}", "tsv.ref_results", {"by_runs": True}),
    ("nel-2-{}", "tsv.concatNIL_ref_results", {"by_runs": True}),
    ("nel-2-{}", "tsv.separatedNIL_ref_results", {}),
    (BUNDLE, "ref_results_nel", {"by_runs": True, "best": 3}),
]


def fixture(data, files, results):
    true, predicted = (f"{data}/data/scorer/unittest-{files.format(s)}" for s in ("true", "pred"))
    with gzip.open(f"{predicted}.{results}.json.gz") as file:
        return Comparison(data / f"{true}.tsv.gz", data / f"{predicted}.tsv.gz"), json.load(file)


def check(pairing, expected):
    assert set(pairing.labels) == set(expected) - {"ALL"}
    for label, regimes in expected.items():
        for regime in ("strict", "ent_type"):
            score = pairing.score(regime == "strict", None if label == "ALL" else label)
            keys = ("correct", "actual", "possible", "P_micro", "R_micro", "F1_micro")
            ours = (*vars(score).values(), score.precision, score.recall, score.f1)
            assert ours == pytest.approx([regimes[regime][key] for key in keys]), (label, regime)


@pytest.mark.parametrize(("files", "results", "column"), RECOGNITION)
def test_recognition_agrees_with_the_hipe_scorer(data, files, results, column):
    comparison, expected = fixture(data, files, results)
    tagset = read_text(data / "data/scorer/tagset-hipe2022-all.txt.gz").split()
    check(comparison.recognition(column, tagset), expected)


@pytest.mark.parametrize(("files", "results", "options"), LINKING)
def test_linking_agrees_with_the_hipe_scorer(data, files, results, options):
    comparison, expected = fixture(data, files, results)
    check(comparison.linking(**options), expected)


@pytest.mark.parametrize("files", ["ner-lit-coarse-3-{}", "ner-lit-coarse-4-{}"])
def test_documents_score_as_their_rows_do(data, files):
    paths = [data / f"data/scorer/unittest-{files.format(s)}.tsv.gz" for s in ("true", "pred")]
    gold, predicted = (read_hipe(read_text(path), "").documents for path in paths)
    rows = Comparison(*paths)
    assert scores.recognition(gold, predicted, own_types=True) == rows.recognition().score(True)
    assert scores.linking(gold, predicted, True, own_types=True) == rows.linking().score(False)


GOLD = """Otto B-pers Q1
Braun I-pers Q9
# hipe2022:document_id = second
Meier I-pers NIL
in O _
#5 O _
Preussen B-loc Q38872
heute B-time _
"""
PREDICTED = """Otto B-PERS Q1
Braun I-PERS Q2
Meier I-PERS NIL
in B-org Q5
Preussen B-loc Q7|Q8|Q38872
heute O _
"""


@pytest.fixture
def compare(tmp_path, table_of):
    def run(gold, predicted, *options, encoding="utf-8"):
        for name, rows in (("gold", gold), ("predicted", predicted)):
            lines = (r if r.startswith("# ") else r.replace(" ", "\t") for r in rows.splitlines())
            text = "TOKEN\tNE-COARSE-LIT\tNEL-LIT\r\n" + "\r\n".join(lines)
            (tmp_path / name).write_bytes(text.encode(encoding))
        table = table_of("files", tmp_path / "gold", tmp_path / "predicted", *options)
        if isinstance(table, str):
            return table
        return {name: "/".join([*row.values()][3:]) for name, row in table.items()}

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_table_has_every_type_and_cutoff(compare, encoding, caplog):
    assert compare(GOLD, PREDICTED, encoding=encoding) == {
        **{"NER strict": "3/3/4", "NER fuzzy": "3/3/4", "NER strict, LOC": "1/1/1"},
        **{"NER strict, PERS": "2/2/2", "NER strict, TIME": "0/0/1"},
        **{"Linking strict @1": "1/5/3", "Linking fuzzy @1": "2/5/3"},
        **{"Linking strict @3": "2/5/3", "Linking fuzzy @3": "3/5/3"},
        **{"Linking strict @5": "2/5/3", "Linking fuzzy @5": "3/5/3"},
        "Linking fuzzy @1, without NIL": "1/4/2",
    }
    assert "no such type: ORG" in caplog.text


def test_a_tagset_and_a_mapping_widen_what_counts(compare, tmp_path):
    (tmp_path / "tags").write_text("org\n")
    (tmp_path / "same").write_text("Main\tAlternatives\nhttp://w/Q38872\thttp://w/Q7\t#N/A\n")
    table = compare(GOLD, PREDICTED, "--tagset", tmp_path / "tags", "--relaxed", tmp_path / "same")
    assert (table["NER strict"], table["Linking fuzzy @1"]) == ("3/4/4", "3/5/3")
    assert "maps no ids" in compare(GOLD, PREDICTED, "--relaxed", tmp_path / "tags")


def test_files_that_cannot_be_compared_are_refused(compare):
    assert "has 'Meier' on line 4" in compare(GOLD.replace("Meier", "Mayer"), PREDICTED)
    assert "has ended" in compare(GOLD, PREDICTED.removesuffix("heute O _\n"))
    assert "line 5 lacks NEL-LIT" in compare(GOLD, PREDICTED.replace(" Q5", ""))
    assert "no column NE-NESTED" in compare(GOLD, PREDICTED, "--column", "ne-nested")
