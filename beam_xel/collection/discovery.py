"""Finds the documents in folders, files, globs and archives, without reading their pages."""

import glob
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from beam_xel.collection import storage
from beam_xel.collection.dates import counters_in, date_in_path
from beam_xel.collection.files import ARCHIVE_ENDING, File, read_file
from beam_xel.collection.grouping import (
    OCR_FORMATS,
    DocumentRef,
    Listing,
    documents_of,
    holders_of,
    open_description,
)
from beam_xel.collection.loose import PAGE_FOLDER, ROLE_FOLDER, group_pages
from beam_xel.collection.scanning import (
    MARKUP_ENDING,
    Found,
    file_in,
    is_of_interest,
    scan,
)
from beam_xel.collection.storage import Stored, as_text
from beam_xel.collection.structure import is_outside
from beam_xel.collection.unread import UNREAD_FORMATS, without_twins
from beam_xel.document import Rejected
from beam_xel.errors import BeamXelError, UnreadableError

__all__ = ["DocumentRef", "discover"]

_FILES_A_BATCH = 200

_Scanned = Found | Listing | Rejected


@dataclass
class _Delivery:
    root: str  # a folder or an archive
    sources: list[str]  # as the user wrote them
    parts: list[str] = field(default_factory=list)  # all of it, or what was named in it
    _groups: dict[str, dict[str, list[list[Found]]]] = field(default_factory=dict)  # by folder

    @property
    def name(self) -> str:
        return as_text(ARCHIVE_ENDING.sub("", posixpath.basename(self.root))) or "root"

    def name_of(self, ref: DocumentRef) -> str:
        """Some pages named without the rest must not take the whole document's place."""
        first = ref.first_file
        if ref.is_listed or first.archive or self.parts == [self.root]:
            return ref.name
        folder = posixpath.dirname(first.location)
        if folder not in self._groups:
            entries = storage.walk(folder, self.root, recursive=False)
            stored = (e for e in entries if isinstance(e, Stored) and MARKUP_ENDING.search(e[0]))
            found = (f for e in stored for f in scan(file_in(self.root, e)) if isinstance(f, Found))
            self._groups[folder] = group_pages(f for f in found if f.format in OCR_FORMATS)
        is_whole = len(self._groups[folder].get(ref.name, ())) <= len(ref.pages)
        return ref.name if is_whole else first.path


def discover(
    sources: Sequence[str],
    collection: str | None = None,
    on_file: Callable[[], object] = lambda: None,
) -> Iterator[DocumentRef | Rejected]:
    """Each document once, as soon as its files are known, and each file that can't be used.

    `on_file` is called for every file, also in archives, to show progress in a delivery so large
    that its first document takes a while.
    """
    counters: set[str] = set()
    waiting: list[tuple[DocumentRef, str, str]] = []
    for delivery, found in _documents(sources, on_file):
        if isinstance(found, Rejected):
            yield Rejected(as_text(found.path), found.reason)
            continue
        root = posixpath.dirname(delivery.root) + "/"
        path = posixpath.join(delivery.name, found.first_file.path)
        counters |= counters_in(root + path)
        ref = replace(found, collection=collection or delivery.name, named_date=date_in_path(path))
        # Only all of its neighbours can tell whether `1742` is a year or a running number.
        if waiting or len(ref.named_date or "") == len("1742"):
            waiting.append((ref, path, root))
        else:
            yield ref
    for ref, path, root in waiting:
        yield replace(ref, named_date=date_in_path(path, root, counters))


def _documents(
    sources: Sequence[str], on_file: Callable[[], object]
) -> Iterator[tuple[_Delivery, DocumentRef | Rejected]]:
    deliveries = _deliveries(sources)
    taken: set[str] = set()  # sources may overlap
    for delivery in deliveries:
        is_empty = True
        for batch in _batches(_scan(delivery, on_file)):
            for result in _settle(delivery.name, batch, taken):
                is_empty = False
                if isinstance(result, Rejected):
                    yield delivery, result
                    continue
                if len(deliveries) > 1:
                    taken.update(file.name for file in result.files)
                yield delivery, replace(result, name=delivery.name_of(result))
            is_empty &= not any(isinstance(f, Found) and f.file.name in taken for f in batch)
        if is_empty:
            raise BeamXelError(
                f"Found no OCR in {', '.join(delivery.sources[:3])}. Looked for ALTO, PAGE XML and "
                "hOCR, with or without METS, also in zip, tar and gzip files."
            )


def _deliveries(sources: Sequence[str]) -> list[_Delivery]:
    """Files named from one folder are one delivery: the first, as a METS may be among them."""
    whole: list[_Delivery] = []
    partial: dict[str, _Delivery] = defaultdict(lambda: _Delivery("", []))
    for source in sources:
        location = storage.absolute(source)
        if source and storage.exists(location):
            if ARCHIVE_ENDING.search(location) or not storage.stat(location):
                whole.append(_Delivery(location, [source], [location]))
                continue
            root, parts = posixpath.dirname(location), [location]
        else:
            parts = storage.expand(source) if glob.has_magic(source) else []
            root = storage.absolute(posixpath.dirname(re.split(r"[*?\[]", source)[0]))
        if not parts:
            raise BeamXelError(f"There is no {source}. Name a folder, file, glob or archive.")
        partial[root].root = root
        partial[root].sources.append(source)
        partial[root].parts += parts
    return [*(partial[root] for root in sorted(partial)), *whole]


def _scan(delivery: _Delivery, on_file: Callable[[], object]) -> Iterator[_Scanned]:
    root = delivery.root
    named = dict.fromkeys(delivery.parts)
    listings = []
    for part in named:
        if any(holder in named for holder in holders_of(part)):
            continue  # `**` gives a folder, and all that is in it too
        stored = storage.stat(part)
        for item in _identify([stored] if stored else storage.walk(part, root), root, on_file):
            if isinstance(item, Listing) and part != root:
                listings.append(item)
            yield item
    yield from _identify(_listed_files(listings, root, set(named)), root, on_file)


def _listed_files(listings: list[Listing], root: str, named: set[str]) -> Iterator[Stored]:
    """The pages of METS files that were named without them."""
    paths = (path for listing in listings for page in listing.pages for path in page.texts)
    wanted = {path for path in paths if not is_outside(path)}
    folded = {path.casefold() for path in wanted}
    for folder in sorted({posixpath.dirname(path) for path in wanted}):
        for stored in storage.walk(posixpath.join(root, folder).rstrip("/"), root, recursive=False):
            if (
                isinstance(stored, Stored)
                and file_in(root, stored).path.casefold() in folded
                and named.isdisjoint([stored.location, *holders_of(stored.location)])
            ):
                yield stored


def _identify(
    entries: Iterable[Stored | Rejected], root: str, on_file: Callable[[], object]
) -> Iterator[_Scanned]:
    for entry in entries:
        if isinstance(entry, Rejected):
            if is_of_interest(entry.path):
                yield entry
            continue
        for item in scan(file_in(root, entry), on_file):
            if isinstance(item, Found) and item.format not in (*OCR_FORMATS, *UNREAD_FORMATS, None):
                try:
                    yield Listing(item, open_description(item).pages())
                except UnreadableError as error:
                    yield Rejected(item.file.name, str(error))
            else:
                yield item


def _batches(items: Iterable[_Scanned]) -> Iterator[list[_Scanned]]:
    """Cut the files into batches, only where no document can lie on both sides."""
    batch: list[_Scanned] = []
    reaches: set[str] = set()  # the folders that hold a METS file of the batch with all its pages
    latest = None
    for item in items:
        if not isinstance(item, Rejected):
            file = _found(item).file
            if latest and len(batch) >= _FILES_A_BATCH and _lie_apart(latest, file, reaches):
                yield batch
                batch, reaches = [], set()
            latest = file
        if isinstance(item, Listing):
            paths = [path for page in item.pages for path in page.texts if not is_outside(path)]
            reaches.add(posixpath.commonpath([item.folder, *paths]))
        batch.append(item)
    yield batch


def _lie_apart(last: File, following: File, reaches: set[str]) -> bool:
    """Whether the walk has passed from one numbered folder, such as an issue's, to the next."""
    before, after = last.path.split("/")[:-1], following.path.split("/")[:-1]
    if before == after:
        return False
    shared = len(posixpath.commonprefix([before, after]))
    parting = before[shared : shared + 1] + after[shared : shared + 1]
    in_tar = any(file.offset is not None for file in (*following.archives, following))
    return (
        len(parting) == 2
        and all(re.search(r"\d", name) and not PAGE_FOLDER.fullmatch(name) for name in parting)
        and not any(map(ROLE_FOLDER.fullmatch, before[:shared] + parting))
        and reaches.isdisjoint(holders_of(following.path))
        and not (in_tar and last.archives[:1] == following.archives[:1])  # it has no order
    )


def _settle(
    delivery: str, batch: list[_Scanned], taken: set[str]
) -> Iterator[DocumentRef | Rejected]:
    by_path: dict[str, Found | Listing] = {}
    for item in batch:
        if isinstance(item, Rejected):
            yield item
        elif (file := _found(item).file).name not in taken:
            # An archive may lie beside its unpacked copy.
            other = _found(by_path.setdefault(file.path, item)).file
            if other is not file and not _same_content(file, other):
                yield Rejected(file.name, f"differs from its namesake {as_text(other.name)}")
    listings = [item for item in by_path.values() if isinstance(item, Listing)]
    files = [item for item in by_path.values() if isinstance(item, Found)]
    pages = [found for found in files if found.format not in UNREAD_FORMATS]
    yield from without_twins([f for f in files if f.format in UNREAD_FORMATS], pages, listings)
    order = {path: place for place, path in enumerate(by_path)}
    # In the order of the files, so that a worker reads a compressed archive forwards.
    yield from sorted(
        documents_of(delivery, listings, pages),
        key=lambda result: order[result.first_file.path] if isinstance(result, DocumentRef) else -1,
    )


def _same_content(file: File, other: File) -> bool:
    try:
        return read_file(file) == read_file(other)
    except UnreadableError:
        return False


def _found(item: Found | Listing) -> Found:
    return item.found if isinstance(item, Listing) else item
