"""`--vectors` from end to end, with a word space of five dimensions."""

import json

import pytest
from click.testing import CliRunner

from beam_xel.cli.main import main
from beam_xel.document import Article, Document, Mention
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.starter import starter_folder
from beam_xel.kb.tables import write_table
from beam_xel.model import model_folder
from beam_xel.training import recipe

STOP_WORDS = "the 0 0 0 0 1\nof 0 0 0 0 1\n"
FILES = {
    "en.vec": STOP_WORDS + "harbour 1 0 0 0 0\nmine 0 1 0 0 0\n",
    "de.vec": STOP_WORDS + "hafen 1 0 0 0 0\nbergwerk 0 1 0 0 0\n",
}
TOWNS = {"port": "harbour", "pit": "mine"}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two namesakes, and a linker that learns from English to tell them apart."""
    folder = tmp_path_factory.mktemp("own")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    facts = {"type": "LOC", "popularity": 50, "latitude": 0, "longitude": 0}
    write_table(folder, "entities", ({"id": i, "description": d} | facts for i, d in TOWNS.items()))
    write_table(folder, "names", ({"id": id, "name": "Newton", "is_label": True} for id in TOWNS))
    vectors = [folder / name for name in FILES]
    built = run("kb", "build", "--tables", folder, "--vectors", *vectors, "--out", folder / "kb")
    assert built.exit_code == 0, built.output
    articles = [
        Article(
            "a",
            f"At Newton the {word} is shut.",
            language="en",
            mentions=(Mention(3, 9, "LOC", id),),
        )
        for id, word in TOWNS.items()
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            recipe,
            "read_linked_text",
            lambda _: {"c": [Document("d", "c", (a,)) for a in articles] * 600},
        )
        options = ["--data", folder, "--tagger", "fast", "--kb", folder / "kb"]
        trained = run("train", *options, "--vectors", *vectors[::-1], "--out", folder / "model")
    assert trained.exit_code == 0, trained.output
    return folder


@pytest.mark.parametrize(("word", "entity"), [("Hafen", "port"), ("Bergwerk", "pit")])
def test_the_linker_reads_german_through_the_aligned_vectors(folder, word, entity):
    (folder / "text.txt").write_text(f"Gestern wurde in Newton ein {word} geschlossen.")
    result = run("link", folder / "text.txt", "--kb", folder / "kb", "--model", folder / "model")
    assert [mention["entity"] for mention in json.loads(result.stdout)["mentions"]] == [entity]


def test_the_tagger_is_untouched(folder):
    ours, bundled = (m / "tagger.safetensors" for m in (folder / "model", model_folder("fast")))
    assert ours.read_bytes() == bundled.read_bytes()


def test_different_spaces_refuse_each_other(folder):
    text, kb = folder / "en.vec.txt", folder / "kb"
    text.write_text("Newton")
    for arguments, remedy in (
        (["link", text, "--kb", kb], "beam-xel train"),
        (["link", text, "--model", folder / "model"], "built with the model's --vectors"),
        (["train", "--data", folder, "--kb", kb, "--out", folder / "m"], "same --vectors"),
    ):
        result = run(*arguments)
        assert result.exit_code == 1
        assert "another word space" in result.stderr
        assert remedy in result.stderr


def test_a_rebuild_without_vectors_returns_to_the_bundled_space(folder):
    for options in (["--vectors", folder / "en.vec"], []):
        assert not run("kb", "build", "--tables", folder, *options, "--out", folder / "b").exit_code
    assert KnowledgeBase(folder / "b").space is KnowledgeBase(starter_folder()).space
    assert not list((folder / "b").glob("space*"))
