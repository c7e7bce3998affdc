import pytest
from click.testing import CliRunner

from beam_xel.cli.main import main
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.packing import pack_tables
from beam_xel.kb.tables import write_table

TITLES = {
    "Q183": ("Germany", "LOC"),
    "Q72": ("Zürich", "LOC"),
    "Q1757": ("Helsinki", "LOC"),
    "Q34": ("Sweden", "LOC"),
    "Q567": ("Angela Merkel", "PER"),
    "Q8683": ("Cold War", None),
    "Q6256": ("Country", None),
}


@pytest.fixture(scope="session")
def titled_kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("titled")
    entities = (
        {"id": id, "wikipedia": title, "type": kind, "popularity": 200}
        for id, (title, kind) in TITLES.items()
    )
    names = (
        {"id": id, "name": title, "language": "en", "is_label": True}
        for id, (title, _) in TITLES.items()
    )
    write_table(folder, "entities", entities)
    write_table(folder, "names", names)
    pack_tables(folder, folder / "kb")
    return KnowledgeBase(folder / "kb")


@pytest.fixture(scope="session")
def table_of():
    """Runs `beam-xel evaluate`. Gives the cells by row and column, or a failure's message."""

    def run(*arguments):
        words = ["evaluate", *map(str, arguments)]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        if result.exit_code:
            return result.stderr
        head, _, *rows = (line[2:-2].split(" | ") for line in result.stdout.splitlines())
        return {row[0]: dict(zip(head[1:], row[1:], strict=True)) for row in rows}

    return run
