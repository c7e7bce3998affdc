"""Uses beam-xel as a library, for the benchmark of interfaces. Each call imports what it needs.

Usage: python -m benchmarks.python_calls FUNCTION MODEL KB TARGET SRC...
"""

import sys


def annotate(model: str, kb: str, target: str, *sources: str) -> None:
    from beam_xel.annotator import Annotator
    from beam_xel.collection.discovery import DocumentRef, discover
    from beam_xel.collection.reading import read_document

    refs = (ref for ref in discover(sources) if isinstance(ref, DocumentRef))
    documents = [document for ref in refs if (document := read_document(ref)[0])]
    Annotator.load(model, kb).annotate(documents)


def annotate_texts(model: str, kb: str, target: str, *sources: str) -> None:
    from beam_xel.annotator import Annotator
    from beam_xel.index.conditions import EVERYTHING
    from beam_xel.index.target import open_target

    texts = [record["text"] for record in open_target(target).scan("records", EVERYTHING)]
    Annotator.load(model, kb).annotate_texts(texts)


def transforms(model: str, kb: str, target: str, *sources: str) -> None:
    from beam_xel.transforms.in_memory import pipeline_in_memory
    from beam_xel.transforms.linking import LinkEntities
    from beam_xel.transforms.reading import FindDocuments, ReadDocuments
    from beam_xel.transforms.source import AnnotatorSource
    from beam_xel.transforms.writing import WriteToIndex

    source = AnnotatorSource(model, kb)
    with pipeline_in_memory() as pipeline:
        linked = pipeline | FindDocuments(sources) | ReadDocuments() | LinkEntities(source)
        _ = linked | WriteToIndex(f"{target}-by-transforms", source)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
