"""Tells by their files' sizes and times which documents a target holds already."""

from collections.abc import Sequence

from beam_xel.collection.discovery import DocumentRef
from beam_xel.collection.storage import as_text
from beam_xel.document import Rejected
from beam_xel.index.manifests import Outcome, Stored
from beam_xel.index.sink import Sink, digest_of

REFS_A_BATCH = 500


def stamp_of(ref: DocumentRef) -> str:
    """Changes when the files do, or their place, or the name of their collection."""
    return digest_of(ref.path, ref.stamp, ref.collection)


def sift(
    sink: Sink, refs: Sequence[DocumentRef]
) -> tuple[list[DocumentRef], list[Outcome], list[DocumentRef]]:
    """The documents that the target holds as they are, their outcomes, and the other documents."""
    held: list[DocumentRef] = []
    rest: list[DocumentRef] = []
    for start in range(0, len(refs), REFS_A_BATCH):
        some = refs[start : start + REFS_A_BATCH]
        for ref, is_held in zip(some, sink.holds_files(list(map(stamp_of, some))), strict=True):
            (held if is_held else rest).append(ref)
    outcomes: list[Outcome] = [Stored(as_text(ref.path), unchanged=True) for ref in held]
    outcomes += [Rejected(as_text(file.path), file.reason) for ref in held for file in ref.missing]
    return held, outcomes, rest
