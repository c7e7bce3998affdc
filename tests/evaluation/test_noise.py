import gzip
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from rapidfuzz.distance import Levenshtein

from beam_xel.document import Article, Document, Mention
from beam_xel.evaluation import splits
from beam_xel.evaluation.noise import damage_article, damage_documents


@given(st.integers())
def test_damage_keeps_a_mention_around_its_name(seed):
    article = Article("a", "aaaa aaaa XXXXXXXX aaaa", mentions=(Mention(10, 18, "LOC"),))
    damaged = damage_article(article, 0.2, random.Random(seed))
    (mention,) = damaged.mentions
    assert damaged.text[mention.start : mention.end].count("X") == damaged.text.count("X") > 0


@pytest.mark.parametrize("rate", [0, 0.02, 0.2, 0.5])
@pytest.mark.parametrize("words", ["mum wum ", "Die Stadt Zürich, 1848. "])
def test_the_stated_rate_is_the_measured_one(words, rate):
    text = words * (20_000 // len(words))
    clean = [Document("d", "c", (Article("a", text),))]
    (damaged,), stated = damage_documents(clean, rate, random.Random(0))
    assert stated == Levenshtein.distance(text, damaged.articles[0].text) / len(text)
    assert stated == pytest.approx(rate, rel=0.02)


def test_the_study_gives_a_table_and_a_plot(tmp_path, titled_kb, table_of):
    rows = "He O _,went O _,from O _,Germany B-LOC Q183,to O _,Sweden B-LOC Q34,. O _,"
    text = "TOKEN NE-COARSE-LIT NEL-LIT," + rows * 20
    for name, language, split in splits.REPORTED:
        (folder := tmp_path / "data/hipe" / name / language).mkdir(parents=True)
        tsv = text.replace(" ", "\t").replace(",", "\n").encode()
        (folder / f"x-{split}-{language}.tsv.gz").write_bytes(gzip.compress(tsv))
    options = ["--data", tmp_path, "--kb", titled_kb.folder, "--percent", 20]
    table = table_of("noise", *options, "--plot", tmp_path / "plot.svg")
    clean, damaged = table["0%"], table["20%"]
    assert (clean["Measured"], clean["Link F1 kept"]) == ("0.00%", "100.0%")
    assert float(damaged["Measured"][:-1]) == pytest.approx(20, abs=0.5)
    kept = float(damaged["Link F1"]) / float(clean["Link F1"])
    assert float(damaged["Link F1 kept"][:-1]) == pytest.approx(100 * kept, abs=0.2)
    assert 0 < kept < 1
    assert {"Link F1", "sonar de", "20%"} <= set(
        etree.parse(tmp_path / "plot.svg").getroot().itertext()
    )
    assert table_of("noise", *options) == table


@pytest.mark.parametrize("name", ["plot.txt", "absent/plot.svg"])
def test_a_plot_that_cannot_be_written_is_refused_at_once(tmp_path, table_of, name):
    assert "--plot needs" in table_of("noise", "--data", tmp_path, "--plot", tmp_path / name)
