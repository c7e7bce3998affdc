"""`evaluate linking` and `evaluate english` on a user's files."""

import pytest

from beam_xel.document import Article, Document, Mention
from beam_xel.evaluation.disambiguation import with_guessed_types

AIDA = """-DOCSTART- (1 Sweden)
Sweden B Sweden Sweden

-DOCSTART- (1163testb He)
He
went
from
Germany B Germany Germany
to
Sweden B Sweden Germany
and
Xqzzy B Xqzzy Helsinki
with
Smith B Smith Adam_Smith
and
Jones B Jones --NME--
"""
HIPE = "TOKEN NE-COARSE-LIT NEL-LIT\nHe O _\nwent O _\nto O _\nGermany B-loc Q183\n. O _\n"


@pytest.fixture
def score(tmp_path, titled_kb, table_of):
    def run(command, text, *options):
        path = tmp_path / "mine.tsv"
        path.write_text(text.replace(" ", "\t").replace("-\t(", "- ("))
        shared = ["--kb", titled_kb.folder, "--data", tmp_path / "absent"]
        return table_of(command, path, *shared, *options)[str(path)]

    return run


def test_only_entities_in_the_knowledge_base_count_and_their_share_is_stated(score):
    assert score("english", AIDA) == {
        **{"Linked mentions": "4", "In the knowledge base": "3", "Share": "0.750"},
        **{"Precision": "0.500", "Recall": "0.333", "F1": "0.400"},
    }
    assert score("english", AIDA, "--part", "train")["Linked mentions"] == "1"


def test_linking_scores_what_a_file_marks(score):
    assert set(score("linking", HIPE).values()) == {"1.000"}
    assert score("linking", HIPE.replace("Q183", "_")) == {"NER F1": "1.000"}
    without_types = score("linking", AIDA)
    assert without_types["NER F1"] == ""
    # Germany and Jones are right. Smith's entity is absent, which NIL doesn't match.
    assert without_types["Mentions given: F1 with NIL"] == "0.400"


def test_given_mentions_tell_nothing_of_the_right_entity(titled_kb):
    def document(*mentions):
        return [Document("d", "c", (Article("a", "Smith Sweden Xqzzy", mentions=mentions),))]

    gold = document(*(Mention(*span, "MISC", "Q8683") for span in ((0, 5), (6, 12), (13, 18))))
    (given,) = with_guessed_types(gold, document(Mention(2, 6, "PER")), titled_kb)
    assert [mention.type for mention in given.articles[0].mentions] == ["PER", "LOC", "ORG"]


@pytest.mark.parametrize("command", ["linking", "english", "relatedness"])
def test_without_files_or_data_the_remedy_is_named(tmp_path, table_of, command):
    assert "Give a FILE, or --data" in table_of(command, "--data", tmp_path)
