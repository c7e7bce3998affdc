"""Times reading a delivery beside lxml's bare parsing of the same ALTO files, in CPU time.

Usage: python benchmarks/reading.py DELIVERY...
"""

import sys
import time
from collections.abc import Callable

from lxml import etree

from beam_xel.collection.discovery import DocumentRef, discover
from beam_xel.collection.files import read_file
from beam_xel.collection.reading import read_document

ROUNDS = 7


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(source: str, rounds: int = ROUNDS) -> tuple[int, float, float]:
    """The words, and the best time to parse their files and to find and read their documents."""

    def refs() -> list[DocumentRef]:
        return [ref for ref in discover([source]) if isinstance(ref, DocumentRef)]

    def read() -> int:
        documents = (read_document(ref)[0] for ref in refs())
        return sum(document.word_count for document in documents if document)

    def parse() -> None:
        for file in files:
            etree.fromstring(read_file(file))

    pages = (found for ref in refs() for page in ref.pages for found in page.files[:1])
    files = [found.file for found in pages if found.format]
    # In turns, so that a busy spell slows both.
    parsing, reading = zip(
        *((cpu_seconds(parse), cpu_seconds(read)) for _ in range(rounds)), strict=True
    )
    return read(), min(parsing), min(reading)


def main(sources: list[str]) -> None:
    results = {source: measure(source) for source in sources}
    all_words, all_parsing, all_reading = zip(*results.values(), strict=True)
    results["all"] = sum(all_words), sum(all_parsing), sum(all_reading)
    print(f"{'words':>9} {'parse µs':>9} {'read µs':>8} {'ratio':>6}")
    for name, (words, parsing, reading) in results.items():
        each, ratio = 1e6 / words, parsing / reading
        print(f"{words:9,} {parsing * each:9.2f} {reading * each:8.2f} {ratio:6.2f}  {name}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
