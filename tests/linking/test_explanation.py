import pytest
from click.testing import CliRunner

from beam_xel.annotator import Annotator
from beam_xel.cli.link_explained import print_explained
from beam_xel.cli.main import main
from beam_xel.document import Article, Document, Mention
from beam_xel.linking.explanation import Candidate


@pytest.fixture(scope="module")
def annotator():
    return Annotator.load()


def explain(annotator, text, names, date=None):
    mentions = [Mention(at := text.index(n), at + len(n), kind) for n, kind in names.items()]
    article = Article("a", text, language="en", mentions=tuple(mentions))
    return list(annotator.explain([Document("d", "c", (article,), date=date)], gold_mentions=True))


def test_the_neighbours_speak_for_the_nearby_namesake(annotator):
    names = dict.fromkeys(("Maine", "Lewiston", "Portland"), "LOC")
    *_, (_, mention, (maine, oregon, *_)) = explain(
        annotator, "Maine: Lewiston and Portland.", names
    )
    assert (maine.entity, maine.name) == (mention.entity, "portland")
    assert maine.probability == pytest.approx(mention.confidence, abs=0.01)
    assert maine.reasons["neighbours"] > oregon.reasons["neighbours"] + 1
    assert maine.reasons["fame"] < oregon.reasons["fame"]


def test_the_date_speaks_against_the_unborn(annotator):
    ((_, _, candidates),) = explain(
        annotator, "A speech by Churchill.", {"Churchill": "PER"}, "1790"
    )
    (reasons,) = (own.reasons for own in candidates if own.entity == "Q8016")
    assert min(reasons, key=reasons.get) == "date"


def test_the_command_prints_each_name_with_its_candidates():
    text = "The steamer left Liverpool\x1b[2J with Mr. Josiah Zxqwv on board."
    output = CliRunner().invoke(main, ["link", "-", "--explain"], input=text).stdout
    assert "The steamer left [Liverpool]" in output
    assert "Q24826  Liverpool" in output
    assert "for: " in output
    assert "PER, NIL" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("probabilities", "shown"), [((0.9, 0.01, 0.009, 0), 2), ((0.004, 0.001), 1), ((0.5, 0.4), 2)]
)
def test_unlikely_candidates_share_one_line(annotator, monkeypatch, capsys, probabilities, shown):
    named = {"Q84": "London (Q84)", "Q90": "Paris (Q90)", "Q64": "Berlin (Q64)", "Q0": "Q0"}
    pairs = zip(named, probabilities, strict=False)
    candidates = [Candidate(*pair, None, {"fame": 1.0}, []) for pair in pairs]
    explained = [(Article("a", "Town"), Mention(0, 4, "LOC"), candidates)]
    monkeypatch.setattr(annotator, "explain", lambda *_: explained)
    print_explained(annotator, [], given=False)
    output = capsys.readouterr().out
    assert output.count("for: fame") == shown
    rest = ", ".join(named[own.entity] for own in candidates[shown:])
    assert output.partition("  under 0.01: ")[2].strip() == rest
