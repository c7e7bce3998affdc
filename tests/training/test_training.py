import gzip
from dataclasses import replace

import pytest
from click.testing import CliRunner

from beam_xel.annotator import Annotator
from beam_xel.cli.main import main
from beam_xel.document import Article, Document, Mention
from beam_xel.evaluation.columns import read_columns
from beam_xel.evaluation.marked import read_marked
from beam_xel.kb.starter import starter_folder
from beam_xel.model import Model
from beam_xel.training import corpora, recipe
from beam_xel.training.corpora import NEWSPAPER, Corpus, sentences_of
from beam_xel.training.own_labels import read_relabelled, read_written


def test_column_files_of_every_tag_style(tmp_path):
    rows = "Anna\tI-PER\nBerg\tI-PER\n,\t0\nWien\tB-loc\n"
    rows += "Prag\tB-loc\nWiener\tB-LOCderiv\n\nEesti\tB-GPE\n"
    (tmp_path / "c.gz").write_bytes(gzip.compress(rows.encode()))
    first, second = read_columns(tmp_path / "c.gz")
    assert "".join(text for text, _ in first) == "Anna Berg, Wien Prag Wiener"
    named = [(text, kind) for text, kind in first + second if kind]
    assert named == [("Anna Berg", "PER"), ("Wien", "LOC"), ("Prag", "LOC"), ("Eesti", "LOC")]


def test_scored_text_is_kept_out_of_training(data, monkeypatch):
    (scored, *_), *_ = corpora.read_splits(data, corpora.REPORTED[:1]).values()
    passages = [[(scored.articles[0].text[:300], None)], [("Other words.", None)]]
    monkeypatch.setattr(corpora, "_corpora", lambda _: [Corpus("c", "de", NEWSPAPER, 1, passages)])
    assert corpora.read_corpora(data)[0].passages == [[("Other words.", None)]]


def test_train_makes_a_model_that_has_learned(tmp_path, monkeypatch):
    lines = ["the ship sailed for [LOC Hamburg] at noon.", "we heard [PER Mr. Brown] speak of it."]
    passages = [p for line in lines for p in sentences_of(read_marked(line, "en").articles[0])]
    corpus = Corpus("c", "en", NEWSPAPER, 2, passages * 100)
    text = "the ship sailed for Hamburg at noon. we heard Mr. Nelson speak of it."
    mentions = (Mention(20, 27, "LOC", "Q1055"), Mention(46, 56, "PER"))
    linked = Document("d", "c", (Article("a", text, language="en", mentions=mentions),))
    monkeypatch.setattr(recipe, "read_corpora", lambda _: [corpus])
    monkeypatch.setattr(recipe, "read_linked_text", lambda _: {"c": [linked] * 300})
    arguments = [
        "--data",
        tmp_path,
        "--kb",
        starter_folder(),
        "--epochs",
        15,
        "--out",
        tmp_path / "m",
    ]
    result = CliRunner().invoke(main, ["train", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    (article,) = Annotator.load(tmp_path / "m", language="en").annotate_texts([text])
    assert tuple(replace(mention, confidence=1.0) for mention in article.mentions) == mentions


def test_the_accurate_tagger_teaches_the_fast_one(tmp_path, monkeypatch):
    """Only the teacher ever has labels for the second sentence."""
    known = "the ship sailed for [LOC Hamburg] at noon."
    corpus = Corpus(
        "c", "en", NEWSPAPER, 1, [*sentences_of(read_marked(known, "en").articles[0])] * 40
    )
    monkeypatch.setattr(recipe, "read_corpora", lambda _: [corpus])
    monkeypatch.setattr(recipe, "ACCURATE_EPOCHS", 40)
    monkeypatch.setattr(recipe, "read_linked_text", lambda _: {"c": [read_marked(known, "en")]})
    monkeypatch.setattr(
        recipe, "read_unlabelled", lambda _: {"en": ["we sailed for Bergen today."]}
    )
    taught = []
    monkeypatch.setattr(recipe, "without_scored_text", lambda _, own: taught.extend(own) or taught)
    folders = ["--out", tmp_path / "f", "--accurate", tmp_path / "a", "--work", tmp_path / "w"]
    arguments = ["--data", tmp_path, "--kb", starter_folder(), "--epochs", 1, *folders]
    result = CliRunner().invoke(main, ["train", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    assert ("Bergen", "LOC") in taught[0].passages[0]
    assert [Model.load(tmp_path / name).tagger.accurate for name in "af"] == [True, False]
    assert list((tmp_path / "w").glob("*.safetensors"))


def test_our_labels_fit_the_text_that_they_were_made_for(data):
    for documents in (read_relabelled(data) | read_written()).values():
        for article in (document.articles[0] for document in documents):
            edges = [edge for mention in article.mentions for edge in (mention.start, mention.end)]
            assert [*edges, len(article.text)] == sorted([*edges, len(article.text)])


def test_the_bundled_model_keeps_its_accuracy(data):
    result = CliRunner().invoke(main, ["evaluate", "linking", "--validation", "--data", str(data)])
    _, recognition, precision, links, *_ = result.stdout.splitlines()[-1].strip("|").split("|")
    assert float(recognition) > 0.58
    assert (
        float(precision) > 0.55
    )  # A town that the starter knows by its GeoNames id is wrong here.
    assert float(links) > 0.36


def test_it_finds_names_in_the_languages_that_hipe_lacks(data):
    result = CliRunner().invoke(main, ["evaluate", "recognition", "--data", str(data)])
    _, clean, damaged = result.stdout.splitlines()[-1].strip("|").split("|")
    assert float(clean) > float(damaged) > 0.5


@pytest.mark.parametrize("arguments", [[], ["--kb", "."]])
def test_mistakes_come_before_any_training(tmp_path, arguments):
    result = CliRunner().invoke(main, ["train", "--data", ".", "--out", str(tmp_path), *arguments])
    assert isinstance(result.exception, SystemExit)
    assert "kb" in result.stderr
