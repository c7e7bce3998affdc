"""Walks folders and archives, and tells by its first bytes what each file is."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from beam_xel.collection import files
from beam_xel.collection.files import ARCHIVE_ENDING, COMPRESSED_ENDING, File, read_file
from beam_xel.collection.storage import Stored, as_text
from beam_xel.document import Rejected
from beam_xel.errors import UnreadableError
from beam_xel.formats.markup import Format, format_of, has_several_pages

IMAGE_ENDING = re.compile(r"\.(jp2|jpx|j2k|jpe?g|png|p?tiff?|gif|bmp|webp|jxl)$", re.IGNORECASE)
MARKUP_ENDING = re.compile(r"\.(xml|alto|hocr|x?html?|page|mets)$", re.IGNORECASE)
_OTHER_ENDING = re.compile(
    r"\.(pdf|djvu|epub|docx?|xlsx?|csv|tsv|json|md|md5|sha\d*|log|db|xsd|xslt?|css|js|mp[34]|wav)$",
    re.IGNORECASE,
)
_OCR_ENDING = re.compile(r"\.(alto|hocr)$", re.IGNORECASE)
_WEB_PAGE = re.compile(rb"\s*<(!doctype )?html\b", re.IGNORECASE)
_UNREAD_ARCHIVE = re.compile(r"\.(7z|rar|zst)$", re.IGNORECASE)
_HEAD = 4096
_LONG_HEAD = 1 << 18  # behind a long comment or style sheet


@dataclass(frozen=True, slots=True)
class Found:
    file: File
    format: Format | None  # None where its name says XML, but it can't be read
    problem: str | None = None
    is_volume: bool = False  # it holds several pages, and so is a document by itself


def is_of_interest(name: str) -> bool:
    """Images and the like are most of a delivery's bytes, and are never opened."""
    return not (IMAGE_ENDING.search(name) or _OTHER_ENDING.search(name))


def file_in(root: str, stored: Stored) -> File:
    """A stored file as part of the delivery at `root`."""
    return File(_unpacked_path(stored.location[len(root) :].lstrip("/")), *stored)


def scan(file: File, on_file: Callable[[], object] = lambda: None) -> Iterator[Found | Rejected]:
    """What `file` is or, for an archive, holds."""
    return _scan(file, [files.MAX_UNPACKED_SIZE + files.MAX_EXPANSION * file.size], on_file)


class _OverLimitError(UnreadableError):
    """Ends the outermost archive, whichever inner one reached the limit."""


def _scan(
    file: File, allowance: list[int], on_file: Callable[[], object]
) -> Iterator[Found | Rejected]:
    on_file()
    if ARCHIVE_ENDING.search(file.location):
        try:
            yield from _scan_archive(file, allowance, on_file)
        except UnreadableError as error:
            if file.archive and isinstance(error, _OverLimitError):
                raise
            yield Rejected(file.name, str(error))
    elif _UNREAD_ARCHIVE.search(file.location):
        yield Rejected(file.name, "only zip and tar archives are read; unpack it first")
    elif is_of_interest(file.path):
        found = _identify(file)
        if found.format != "other" and (found.format or MARKUP_ENDING.search(file.path)):
            yield found


def _scan_archive(
    archive: File, allowance: list[int], on_file: Callable[[], object]
) -> Iterator[Found | Rejected]:
    own_name = as_text(ARCHIVE_ENDING.sub("", posixpath.basename(archive.location)))
    for name, size, offset in files.members(archive):
        allowance[0] -= size
        if allowance[0] < 0:
            raise _OverLimitError(
                f"unpacks to more than the limit of {files.MAX_UNPACKED_SIZE >> 30} GB plus "
                f"{files.MAX_EXPANSION} times its size; unpack it first"
            )
        member = File("", name, size, archive.modified, archive, offset)
        parts = [part for part in re.split(r"[/\\]", _unpacked_path(name)) if part not in ("", ".")]
        if ".." in parts:
            yield Rejected(member.name, "its name leads out of the archive")
        elif parts and not any(part.startswith(".") for part in parts):
            # `a.zip` gives the folder `a`, whether it was packed from inside or outside.
            inside = parts[1:] if parts[0] == own_name and len(parts) > 1 else parts
            path = posixpath.join(archive.path, *inside)
            yield from _scan(replace(member, path=path), allowance, on_file)


def _identify(file: File) -> Found:
    try:
        head = read_file(file, _HEAD)
        format = format_of(head)
        if format in (None, "other") and len(head) == _HEAD and MARKUP_ENDING.search(file.path):
            format = format_of(read_file(file, _LONG_HEAD))
        if format == "hOCR":
            return Found(file, format, is_volume=has_several_pages(read_file(file, _LONG_HEAD)))
    except UnreadableError as error:
        return Found(file, None, str(error))
    if format == "other" and (_OCR_ENDING.search(file.path) or _is_error_page(file, head)):
        return Found(file, None, "not ALTO, PAGE XML or hOCR; it may be a failed download")
    if format:
        return Found(file, format)
    return Found(
        file, None, "not XML: no element opens it" if head.strip() else "the file is empty"
    )


def _is_error_page(file: File, head: bytes) -> bool:
    return file.path.lower().endswith(".xml") and bool(_WEB_PAGE.match(head))


def _unpacked_path(name: str) -> str:
    ending = ARCHIVE_ENDING.search(name) or COMPRESSED_ENDING.search(name)
    return as_text(name[: ending.start()] if ending else name)
