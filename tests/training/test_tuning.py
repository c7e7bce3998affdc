"""`tune`, on a made-up harbour paper with types and links of its own."""

import json
import random

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from beam_xel.annotator import Annotator
from beam_xel.cli.main import main
from beam_xel.document import Article, Mention
from beam_xel.formats.hipe import read_hipe
from beam_xel.model import Model
from beam_xel.training.pieces import cut_at_mentions, cut_at_sentences
from beam_xel.training.tuning import hold_out

HEADER = "TOKEN\tNE-COARSE-LIT\tNEL-LIT\tMISC\n"
SHIPS = ["Aurora", "Petrel", "Good Hope", "Vixen", "Osprey", "Mary Ann", "Falcon", "Thetis"]
# The empire is no first choice untuned, and the starter has never heard of the wharf.
PLACES = {"Hamburg": "Q1055", "Russia": "Q34266", "Gullwick": "Q999999999", "Lisbon": "Q597"}


def rows_of(number, ship, place, link):
    def name(text, tag, own):
        return [
            f"{word}\t{'I' if at else 'B'}-{tag}\t{own}\t_" for at, word in enumerate(text.split())
        ]

    def plain(text):
        return [f"{word}\tO\t_\t_" for word in text.split()]

    rows = [f"# document_id = {number}", "# date = 1880-01-01", "# language = en"]
    rows += plain("The steamer") + name(ship, "ship", "NIL") + plain("sailed yesterday for")
    return "\n".join(rows + name(place, "loc", link) + plain("with coals .")) + "\n"


def paper(count):
    rng = random.Random(0)
    places = rng.choices(list(PLACES.items()), k=count)
    return HEADER + "".join(
        rows_of(at, rng.choice(SHIPS), *place) for at, place in enumerate(places)
    )


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture(scope="module", params=["fast", "accurate"])
def tuned(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("tuned")
    (folder / "paper.tsv").write_text(paper(80), encoding="utf-16")
    result = run("tune", folder / "paper.tsv", "--model", request.param, "--out", folder / "model")
    assert result.exit_code == 0, result.output
    return folder, result.stdout


def test_it_prints_scores_before_and_after(tuned):
    before, after = ([cell.strip() for cell in row.split("|")] for row in tuned[1].splitlines()[2:])
    assert (before[1], after[1]) == ("before", "after")
    assert float(before[2]) < 0.7 < 0.9 < float(after[2])
    assert float(before[-2]) < float(after[-2]) == 1


@pytest.mark.parametrize(("place", "link"), [*PLACES.items(), ("Gullwiek", PLACES["Gullwick"])])
def test_it_learns_the_file_s_types_names_and_links(tuned, place, link):
    folder, _ = tuned
    expected = HEADER + rows_of("new", "Kestrel", place, link)
    (folder / "new.tsv").write_text(expected)
    assert (
        run("link", folder / "new.tsv", "--model", folder / "model", "--format", "hipe").stdout
        == expected
    )


def test_every_link_is_remembered_once(tuned):
    assert sum(link.times for link in Model.load(tuned[0] / "model").links) == 160


def test_a_tuned_model_indexes(tuned):
    folder, _ = tuned
    assert (
        run(
            "index", "sample", "--to", folder / "index", "--model", folder / "model", "--workers", 1
        ).exit_code
        == 0
    )
    (folder / "note.txt").write_text(
        "The steamer Kestrel sailed yesterday for Gullwick with coals."
    )
    mentions = json.loads(run("link", folder / "note.txt", "--model", folder / "model").stdout)[
        "mentions"
    ]
    assert [(m["type"], m.get("tag"), m["entity"]) for m in mentions] == [
        ("MISC", "ship", None),
        ("LOC", None, "Q999999999"),
    ]


def test_a_file_without_links_leaves_the_linker_as_it_is(tmp_path):
    rows = (row.split("\t") for row in paper(30).splitlines()[1:])
    unlinked = ("\t".join([*cells[:2], "_", "_"] if cells[1:] else cells) for cells in rows)
    (tmp_path / "paper.tsv").write_text(HEADER + "\n".join(unlinked))
    assert run("tune", tmp_path / "paper.tsv", "--out", tmp_path / "model").exit_code == 0
    assert not Model.load(tmp_path / "model").links
    (article,) = Annotator.load(tmp_path / "model").annotate_texts(
        ["It sailed yesterday for Hamburg with coals."]
    )
    assert [mention.entity for mention in article.mentions] == ["Q1055"]


def test_too_few_names_and_a_full_folder_are_refused(tmp_path):
    (tmp_path / "paper.tsv").write_text(paper(3))
    assert (
        "needs at least 20" in run("tune", tmp_path / "paper.tsv", "--out", tmp_path / "m").stderr
    )
    assert "holds other things" in run("tune", tmp_path / "paper.tsv", "--out", tmp_path).stderr


def test_a_folder_that_could_not_serve_is_refused_before_the_files_are_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.tsv").touch()
    assert "means the bundled model" in run("tune", "empty.tsv", "--out", "accurate").stderr
    assert "File exists" in run("tune", "empty.tsv", "--out", "empty.tsv/model").stderr


@pytest.mark.parametrize("as_one", [False, True])
def test_a_tenth_is_held_out_and_nothing_is_in_both_parts(as_one):
    text = paper(200)
    documents = read_hipe(text.replace("# document_id", "# row") if as_one else text, "f").documents
    learned, held_out = (
        [m for d in part for m in d.articles[0].mentions] for part in hold_out(documents)
    )
    assert len(learned) + len(held_out) == 400
    assert 30 <= len(held_out) <= 60


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", " ", "it rained. ", "x" * 70]),
            st.sampled_from(["Rome", "Saint Ives. Bay"]),
        )
    ),
    st.integers(5, 80),
)
def test_pieces_keep_every_name_whole(parts, characters):
    text, mentions = "Then ", []
    for between, name in parts:
        mentions.append(Mention(len(text + between), len(text := text + between + name), "LOC"))
    article = Article("a", text, mentions=tuple(mentions))
    for pieces in cut_at_sentences(article, characters), cut_at_mentions(article, random.Random(0)):
        names = [piece.text[m.start : m.end] for piece in pieces for m in piece.mentions]
        assert names == [name for _, name in parts]
