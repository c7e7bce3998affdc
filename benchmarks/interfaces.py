"""Times each feature as its user meets it: as a command, in Python, in a pipeline, on the site."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import click

from beam_xel.index.search import Query, search
from beam_xel.index.target import open_target
from beam_xel.web.documents import token_of
from benchmarks.inputs import real_pages, write_documents
from benchmarks.measuring import BEAM_XEL, Bench, run, run_module, table
from benchmarks.site_search import milliseconds, serving

_WORDS_A_PAGE = 4000
_ROUNDS = 3
# Runs a command, and then prints the heavy libraries that it imported.
_NOTING_IMPORTS = """import sys
from beam_xel.cli.main import main
main(sys.argv[1:], standalone_mode=False)
print("\\n" + (", ".join(sorted({"torch", "apache_beam"} & set(sys.modules))) or "neither"))"""


def interface_tables(bench: Bench) -> Iterator[tuple[str, str]]:
    page = write_documents(bench.new_folder(), [real_pages(1, _WORDS_A_PAGE)])
    small, large = (bench.new_folder() / "index" for _ in range(2))
    columns = _features(bench, [str(page)], small), _features(bench, bench.sources, large)
    rows = [[name, *(f"{column[name]:.2f}" for column in columns)] for name in columns[0]]
    yield "interfaces", table(("Feature", "One page, s", "All the pages, s"), rows)

    pages = _site(small), _site(large)
    rows = [[name, *(f"{column[name]:.0f}" for column in pages)] for name in pages[0]]
    yield "site", table(("Request", "One page, ms", "All the pages, ms"), rows)
    yield "start-up", _start_up(bench, page, large)


def _features(bench: Bench, sources: Sequence[str], target: Path) -> dict[str, float]:
    def command(*arguments: str | Path) -> float:
        return run(BEAM_XEL, *arguments).wall

    def python(function: str) -> float:
        return run_module("python_calls", function, bench.model, bench.kb, target, *sources).wall

    index = ["index", *sources, *bench.options, "--workers=1", "--to", target]
    link = ["link", *sources, *bench.options]
    seconds = {
        "`index`": command(*index),
        "`index` again, with nothing changed": command(*index),
        "`inspect`": command("inspect", *sources),
        "`link`": command(*link),
        "`link --format alto`": command(*link, "--format=alto", "--out", bench.new_folder()),
        "Python: read, then `Annotator.annotate`": python("annotate"),
        "Python: `Annotator.annotate_texts`": python("annotate_texts"),
        "Beam: the transforms in your own pipeline": python("transforms"),
    }
    name, _, record = _best_known_place(target)
    return seconds | {
        "`search`": command("search", target, name),
        "`export`": command("export", target),
        "`remove` of a document": command("remove", f"{target}-by-transforms", record["document"]),
    }


def _site(target: Path) -> dict[str, float]:
    name, entity, record = _best_known_place(target)
    query, document = urlencode({"q": name}), token_of(record["document"])
    paths = {
        "The front page": "/",
        "Results": f"/?{query}",
        "Reading a record": f"/read?{query}&{urlencode({'id': record['id']})}",
        "An entity's page": f"/entity/{entity}",
        "The map": "/map",
        "Unlinked names": "/names",
        "API: search": f"/api/search?{query}",
        "API: suggestions": f"/api/suggest?{urlencode({'q': name[:3]})}",
        "API: results as CSV": f"/api/results.csv?{query}",
        "IIIF: search in a document": f"/iiif/{document}/search?{query}",
    }
    with serving(str(target)) as fetch:
        fetch("/openapi.json")  # waits for the server
        return {name: milliseconds(lambda p=path: fetch(p)) for name, path in paths.items()}


def _best_known_place(target: Path) -> tuple[str, str, dict[str, str]]:
    """Its name and id, and a record that mentions it."""
    engine = open_target(str(target))
    if not (places := search(engine, Query(limit=0))["facets"]["places"]):
        raise click.ClickException("The pages name no known place, so there is nothing to seek.")
    name = places[0]["label"]
    return name, places[0]["value"], search(engine, Query(name))["hits"][0]


def _start_up(bench: Bench, page: Path, target: Path) -> str:
    def timed(code: str, *arguments: str | Path) -> tuple[float, str]:
        runs = [run(sys.executable, "-c", code, *arguments) for _ in range(_ROUNDS)]
        return median(one.wall for one in runs), runs[0].output.splitlines()[-1].decode()

    commands = {
        "`--help`": ["--help"],
        "`search`": ["search", target, "London"],
        "`export`": ["export", target],
        "`link` on one page": ["link", page, *bench.options],
    }
    times = {name: timed(_NOTING_IMPORTS, *arguments) for name, arguments in commands.items()}
    times["`import torch` alone"] = timed("import torch; print('torch')")
    rows = [[name, f"{seconds:.2f}", imports] for name, (seconds, imports) in times.items()]
    return table(("Command", "Seconds", "Imports, of torch and Beam"), rows)
