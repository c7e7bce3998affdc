import gzip
import json

import pytest

from beam_xel.errors import BeamXelError
from beam_xel.evaluation.annotated import has_types, read_annotated

WIKI = "http://en.wikipedia.org/wiki/"
AIDA = f"""-DOCSTART- (1 Angela)
Angela\tB\tAngela Merkel\tAngela_Merkel\t{WIKI}Angela_Merkel\t1\t/m/1
Merkel\tI\tAngela Merkel\tAngela_Merkel\t{WIKI}Angela_Merkel\t1\t/m/1
met
Jones\tB\tJones\t--NME--
Smith\tB\tSmith\tAdam_Smith\t{WIKI}Adam_Smith\t2

Café
Zurich\tB\tZurich\tZ\\u00fcrich

-DOCSTART- (947testa Cold)
Cold\tB\tCold War\tCold_War\t{WIKI}Cold_War\t3
War\tI\tCold War\tCold_War\t{WIKI}Cold_War\t3

-DOCSTART- (1163testb Zurich)
Zurich\tB\tZurich\tZ\\u00fcrich\t{WIKI}Z%C3%BCrich\t4
"""
WIKIANN = """Saksan Saksa Germany Country 1.0 B-LOC
ja O
Ruotsin Ruotsi Sweden Country 1.0 B-LOC
kylä O
Iso Iso_Kylä None None 0.5 B-LOC
Kylä Iso_Kylä None None 0.5 I-LOC

Helsingin Helsinki Helsinki City 1.0 B-ORG
"""
HIPE = "TOKEN\tNE-COARSE-LIT\tNEL-LIT\nin\tO\t_\nKöln\tB-loc\tQ365\n"
XML = """<?xml version="1.0" encoding="UTF-8"?>
<set><document docName="{}">
<annotation><mention>Sweden</mention><wikiName>Sweden</wikiName><offset>16</offset></annotation>
<annotation><mention>A&amp;B</mention><wikiName/><offset>0</offset></annotation>
<annotation><mention>Absent</mention><wikiName>Germany</wikiName><offset>3</offset></annotation>
</document></set>"""


@pytest.fixture
def read(tmp_path, titled_kb):
    def run(content, *part, name="file"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_annotated(tmp_path / name, titled_kb, *part)

    return run


def names(documents):
    articles = (article for document in documents for article in document.articles)
    return [(a.text[m.start : m.end], m.type, m.entity) for a in articles for m in a.mentions]


def test_aida_gives_its_training_part_unless_asked(read):
    (document,) = read(AIDA)
    assert document.articles[0].text == "Angela Merkel met Jones Smith\nCafé Zurich"
    assert names([document]) == [
        ("Angela Merkel", "PER", "Q567"),
        ("Jones", "MISC", None),
        ("Smith", "MISC", "enwiki:Adam Smith"),
        ("Zurich", "LOC", "Q72"),
    ]
    assert not has_types([document])
    assert names(read(AIDA, "testa")) == [("Cold War", "MISC", "Q8683")]
    assert names(read(AIDA, "testb")) == names(read(AIDA, "test")) == [("Zurich", "LOC", "Q72")]
    assert [document.key for document in read(AIDA, "all")] == ["1", "947testa", "1163testb"]


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_wikiann_keeps_its_types_and_finds_the_english_titles(read, separator):
    documents = read(WIKIANN.replace(" ", separator), "all", name="wikiann-fi.bio")
    assert names(documents) == [
        ("Saksan", "LOC", "Q183"),
        ("Ruotsin", "LOC", "Q34"),
        ("Iso Kylä", "LOC", None),
        ("Helsingin", "ORG", "Q1757"),
    ]
    assert has_types(documents)
    assert [document.articles[0].language for document in documents] == ["fi", "fi"]


def test_wikianns_parts_share_no_sentence(read):
    text = "".join(f"Ruotsi Sweden B-LOC\n{n % 500} O\n\n" for n in range(1000))
    train, test = ([d.articles[0].text for d in read(text, part)] for part in ("train", "test"))
    assert len(train) + len(test) == 1000
    assert 650 < len(train) < 750
    assert not set(train) & set(test)


def test_wned_as_published_and_as_json_lines(read, tmp_path):
    (tmp_path / "RawText").mkdir()
    (tmp_path / "RawText/one").write_text("A&amp;B went to Sweden.")
    listed = [
        {"start": 12, "mention": "Sweden", "gold": "Sweden"},
        {"start": 0, "mention": "A&B", "gold": None},
    ]
    line = json.dumps({"id": "one", "text": "A&B went to Sweden.", "mentions": listed})
    expected = [("A&B", "MISC", None), ("Sweden", "LOC", "Q34")]
    assert names(read(XML.format("one"))) == names(read(line)) == expected


@pytest.mark.parametrize("text", [AIDA, WIKIANN, HIPE])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(read, text, encoding):
    saved = text.replace("\n", "\r\n").encode(encoding)
    clean = names(read(text, "all"))
    assert clean == names(read(saved, "all")) == names(read(gzip.compress(saved), "all")) != []


@pytest.mark.parametrize(
    ("content", "part", "message"),
    [
        ("", "all", "not HIPE TSV"),
        ("Some prose.\n", "all", "not HIPE TSV"),
        (gzip.compress(AIDA.encode())[:-20], "all", "cut short"),
        (AIDA.partition("-DOCSTART- (947")[0], "test", "no part testb, only train"),
        (AIDA + "Bonn\tB-LOC\n", "all", "line 17"),
        (WIKIANN, "testa", "only train and test"),
        (WIKIANN + "stray\n", "all", "line 9"),
        ("fi:Helsinki\tB-LOC\n", "all", "no links"),
        ("Oulun Oulu Oulu B-LOC\n", "all", "--kb"),
        ('{"id": "a"}', "all", "line 1"),
        ("<set>", "all", "not WNED's XML"),
        (XML.format("../file"), "all", "RawText"),
        (HIPE.replace("B-loc\tQ365", "O\t_"), "all", "marks no names"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(read, content, part, message):
    with pytest.raises(BeamXelError, match=f"mine.*{message}"):
        read(content, part, name="mine")
