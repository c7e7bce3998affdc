"""Times the site's results page beside the bare engine's answer to the same query.

Usage: python -m benchmarks.site_search TARGET

A TARGET that doesn't exist is first filled with 100,000 synthetic records: 40 words drawn from the
sample collection, and 5 names drawn by Zipf's law from 20,000 made-up entities.
"""

import http.client
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

import click

from beam_xel.document import ENTITY_TYPES, Article, Document, Entity, Mention
from beam_xel.index.engine import Engine
from beam_xel.index.query import USUAL_FACETS, Query
from beam_xel.index.search import Search
from beam_xel.index.sink import Parcel, Sink
from beam_xel.index.target import engine_for
from benchmarks.measuring import BEAM_XEL

ISSUES, ARTICLES, ENTITIES = 1000, 100, 20_000
ROUNDS = 21
QUERIES = ("", "Nimi0", "Nimi30", "Nimi3000", "der", "Nimi1 und")
LANGUAGES = ("de", "en", "fi", "fr", "sv")

Fetch = Callable[[str], bytes]


def entity(id: str) -> Entity:
    number = int(id[1:])
    labels = {"en": f"Name{number}", "fi": f"Nimi{number}", "fr": f"Nom{number}"}
    return Entity(id, ENTITY_TYPES[number % 3], labels, description="a made-up entity")


def fill(engine: Engine) -> None:
    chance = random.Random(0)
    pages = sorted((Path(__file__).parents[1] / "sample").glob("*/page-*.xml"))
    words = re.findall(r' CONTENT="(\w+)"', "".join(page.read_text("utf-8") for page in pages))
    zipf = list(accumulate(1 / rank for rank in range(1, ENTITIES + 1)))

    def article(id: int, language: str) -> Article:
        text, mentions = "", []
        for number in chance.choices(range(ENTITIES), cum_weights=zipf, k=5):
            text += " ".join(chance.choices(words, k=8)) + " "
            start, text = len(text), f"{text}Nom{number} "
            mentions.append(Mention(start, len(text) - 1, ENTITY_TYPES[number % 3], f"Q{number}"))
        return Article(str(id), text, "article", language=language, mentions=tuple(mentions))

    def issue(number: int) -> Parcel:
        articles = tuple(article(id, LANGUAGES[number % 5]) for id in range(ARTICLES))
        about = {"publication": f"Paper {number % 40}", "date": f"{1800 + number % 150}-05-10"}
        return Parcel.of(Document(f"issue-{number}", "made-up", articles, **about), str(number))

    engine.create()
    sink = Sink(engine, "benchmark", entity)
    for first in range(0, ISSUES, 100):
        sink.store([issue(number) for number in range(first, first + 100)])


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def measure(engine: Engine, fetch: Fetch, text: str) -> str:
    """The bare engine is asked for ten hits and the same facets, with the query already parsed."""
    condition = Search(engine, Query(text)).condition
    facets = {facet: 30 for facet in USUAL_FACETS if facet != "unlinked"} | {"year": 3000}

    def bare() -> int:
        return engine.find("records", condition, 10, 0, facets, None if text else "oldest").total

    def page() -> None:
        if b'class="hits"' not in fetch(f"/?{urlencode({'q': text, 'page': 1})}"):
            raise SystemExit(f"The site shows no hits for {text!r}.")

    rounds = [(milliseconds(bare), milliseconds(page)) for _ in range(ROUNDS)]
    engine_time, page_time = map(median, zip(*rounds, strict=True))
    allowed = max(3 * engine_time, 100)
    return f"| `{text}` | {bare():,} | {engine_time:.0f} | {page_time:.0f} | {allowed:.0f} |"


@contextmanager
def serving(target: str) -> Iterator[Fetch]:
    command = [BEAM_XEL, "serve", target, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            site = http.client.HTTPConnection(urlsplit(server.stdout.readline().strip()).netloc)

            def fetch(path: str) -> bytes:
                site.request("GET", path)
                if (reply := site.getresponse()).status != 200:
                    raise click.ClickException(f"The site answers {reply.status} to {path}.")
                return reply.read()

            yield fetch
        finally:
            server.terminate()


def main(target: str) -> None:
    engine = engine_for(target)
    if not engine.exists():
        fill(engine)
    with serving(target) as fetch:
        print("| Query | Hits | Engine, ms | Page, ms | Allowed, ms |\n|---|--:|--:|--:|--:|")
        for text in QUERIES:
            print(measure(engine, fetch, text), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
