"""Names the OCR files of formats that aren't read, unless their text also comes in one that is."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from beam_xel.collection.grouping import Listing
from beam_xel.collection.loose import page_identity
from beam_xel.collection.scanning import Found
from beam_xel.document import Rejected
from beam_xel.formats.markup import Format

UNREAD_FORMATS: tuple[Format, ...] = ("FineReader", "DjVu", "TEI")

_NAME = r"(?:abbyy|finereader|djvu|tei)"
_FORMAT_IN_PATH = re.compile(rf"(?<![^/]){_NAME}(?:/|$)|[-_.]{_NAME}(?=/|$)", re.IGNORECASE)


def without_twins(
    unread: Sequence[Found], pages: Sequence[Found], listings: Sequence[Listing]
) -> Iterator[Rejected]:
    """`b7.tei.xml` has a twin in `b7.alto.xml`, and also in the pages `b7_1.xml` or `b7/1.xml`."""
    if not unread:
        return
    # The METS file answers for these: it names each page that has no readable file.
    listed = {path.casefold() for it in listings for page in it.pages for path in page.texts}
    read = sorted(f"{page_identity(found.file.path)}/" for found in pages if found.format)
    for found in unread:
        subject = _FORMAT_IN_PATH.sub("", page_identity(found.file.path))
        is_folder = subject[-1:] in ("", "/")
        starts = [subject] if is_folder else [subject + separator for separator in "/-_. "]
        if found.file.path.casefold() not in listed and not any(_begins(read, s) for s in starts):
            reason = f"{found.format} XML is not read; export it as ALTO, PAGE XML or hOCR"
            yield Rejected(found.file.name, reason)


def _begins(names: Sequence[str], start: str) -> bool:
    place = bisect_left(names, start)
    return place < len(names) and names[place].startswith(start)
