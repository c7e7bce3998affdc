"""Fixtures that several test folders share."""

import os
import tarfile
import tempfile
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI provides every server and data set, so a skip there is a failure."""
    report = yield
    if report.skipped and os.environ.get("BEAM_XEL_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped under BEAM_XEL_NO_SKIPS: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def own_temporary_folder(tmp_path_factory):
    """Beam leaves a folder behind for each pipeline that a test kills, or never runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", folder := str(tmp_path_factory.mktemp("tmp")))
        patch.setattr(tempfile, "tempdir", folder)
        yield


@pytest.fixture(scope="session")
def data():
    folder = ROOT / os.environ.get("BEAM_XEL_DATA", "../shared")
    if not (folder / "collections").is_dir():
        pytest.skip("the evaluation data is absent; set BEAM_XEL_DATA")
    return folder


@pytest.fixture(scope="session")
def collections(data):
    """The real collections, unpacked: one folder a producer."""
    folder = ROOT / "build/collections"
    for archive in (data / "collections").glob("*.tar.xz"):
        if not (folder / archive.name.removesuffix(".tar.xz")).exists():
            with tarfile.open(archive) as members:
                members.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def server():
    """The address of a throw-away Elasticsearch or OpenSearch."""
    if not (url := os.environ.get("BEAM_XEL_TEST_SERVER")):
        pytest.skip("no search server; start one with .ci/opensearch.sh, set BEAM_XEL_TEST_SERVER")
    return url.rstrip("/")


@pytest.fixture(scope="session")
def new_target(request, tmp_path_factory):
    """Names a target that doesn't exist yet, for the `embedded` engine or on the `server`."""
    from beam_xel.index.connection import Connection

    indices = []

    def name_one(engine):
        if engine == "embedded":
            return str(tmp_path_factory.mktemp("target") / "index")
        url = request.getfixturevalue("server")
        indices.append((url, f"beam-xel-test-{uuid.uuid4().hex}"))
        return "/".join(indices[-1])

    yield name_one
    for url, index in indices:
        if made := Connection(url).request("GET", f"/{index}*/_alias")[1]:
            Connection(url).request("DELETE", f"/{','.join(made)}")


@pytest.fixture(params=["embedded", "server"])
def target(request, new_target):
    return new_target(request.param)


@pytest.fixture(scope="session")
def wikidata_item():
    """Makes a record as a Wikidata dump has it: `wikidata_item("Q1", "Turku", P31="Q515")`.

    A statement is a QID, a year, coordinates, a string or a datavalue's value; a list holds
    several, and `(value, "preferred")` sets a rank.
    """

    def statement(value):
        has_rank = isinstance(value, tuple) and isinstance(value[1], str)
        value, rank = value if has_rank else (value, "normal")
        if isinstance(value, int):
            value = {"time": f"{value:+05}-00-00T00:00:00Z", "precision": 9}
        elif isinstance(value, tuple):
            value = {"latitude": value[0], "longitude": value[1]}
        elif isinstance(value, str) and value.startswith("Q"):
            value = {"entity-type": "item", "id": value}
        snak = {"snaktype": "value", "datavalue": {"value": value}}
        return {"mainsnak": snak if value else {"snaktype": "somevalue"}, "rank": rank}

    def make(qid, labels, description=None, aliases=None, titles=None, **claims):
        labels = {"en": labels} if isinstance(labels, str) else labels
        return {
            "type": "item",
            "id": qid,
            "labels": {code: {"value": label} for code, label in labels.items()},
            "descriptions": {"en": {"value": description}} if description else {},
            "aliases": {code: [{"value": alias}] for code, alias in (aliases or {}).items()},
            "sitelinks": {site: {"title": title} for site, title in (titles or {}).items()},
            "claims": {
                prop: list(map(statement, values if isinstance(values, list) else [values]))
                for prop, values in claims.items()
            },
        }

    return make


@pytest.fixture(scope="session")
def wikipedia_xml():
    """Makes a pages-articles dump from texts by title. Pages are numbered from 1."""
    from xml.sax.saxutils import escape, quoteattr

    namespaces = {"Tiedosto": 6, "Malline": 10, "Luokka": 14, "Wikipedia": 4}

    def page(number, title, text):
        is_redirect = text.startswith("#OHJAUS")
        target = text.partition("[[")[2].partition("]]")[0].partition("#")[0]
        return (
            f"<page>\n<title>{escape(title)}</title>"
            f"<ns>{namespaces.get(title.partition(':')[0], 0)}</ns><id>{number}</id>"
            + (f"<redirect title={quoteattr(target)}/>" if is_redirect else "")
            + f"<revision><id>9{number}</id><text>{escape(text)}</text></revision>\n</page>\n"
        )

    def make(pages, wiki="fiwiki"):
        names = "".join(f'<namespace key="{k}">{n}</namespace>' for n, k in namespaces.items())
        return (
            '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n'
            f"<siteinfo><dbname>{wiki}</dbname><base>https://example.org/wiki/Etusivu</base>"
            f"<namespaces>{names}</namespaces></siteinfo>\n"
            + "".join(page(number, *entry) for number, entry in enumerate(pages.items(), 1))
            + "</mediawiki>\n"
        ).encode()

    return make
