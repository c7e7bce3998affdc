"""Which files make which documents."""

import pickle

import pytest

from beam_xel.collection import grouping
from beam_xel.collection.discovery import discover
from beam_xel.errors import BeamXelError
from tests.deliveries import alto, contents, hocr, mets, read_all, read_clean, texts, write, zipped


def grouped(folder, *names):
    write(folder, {name: alto(name) for name in names})
    return [texts([document]) for document in read_clean(folder)]


@pytest.mark.parametrize(
    "groups",
    [
        [["p1.xml", "p2.xml", "p10.xml"]],
        [["7_page_1.xml", "7_page_2.xml"], ["8_page_1.xml"]],
        [["2_9f1c.xml", "10_a07b.xml", "11_ffe.xml"]],
        [["a/1.xml"], ["b/1.xml"]],
        [["post_18710510.xml"], ["post_18710511.xml"]],
        [["ed-1/seq-1/ocr.xml", "ed-1/seq-2/ocr.xml"]],
        [["no-ending", "odd.dat"]],
    ],
)
def test_loose_pages_group_by_folder_and_name(tmp_path, groups):
    assert grouped(tmp_path, *(name for group in groups for name in group)) == groups


def test_a_page_in_several_formats_or_copies_is_read_once(tmp_path):
    files = {"alto/1.xml": alto("one"), "hocr/1.html": hocr("one"), "hocr/2.html": hocr("two")}
    files |= {"alto/1 (1).xml": alto("one"), "alto/3.xml": alto(), "3.hocr": hocr("three")}
    assert texts(read_clean(write(tmp_path, files))) == ["one", "two", "three"]


def test_a_listed_page_hides_its_unlisted_copy(tmp_path):
    write(tmp_path, {"m.xml": mets("1.xml"), "1.xml": alto("one"), "hocr/1.hocr": hocr("one")})
    assert texts(read_clean(tmp_path)) == ["one"]


def test_a_long_run_of_loose_pages_is_parted(tmp_path, monkeypatch):
    monkeypatch.setattr(grouping, "MAX_LOOSE_SIZE", 600)
    assert grouped(tmp_path, "1.xml", "2.xml", "3.xml") == [["1.xml", "2.xml"], ["3.xml"]]
    assert len({document.key for document in read_clean(tmp_path)}) == 2


@pytest.mark.parametrize(
    "reference",
    [
        "file://./alto/a%201.xml",
        "file:///./alto/a 1.xml",
        "ALTO\\A 1.XML",
        "#/alto/a 1.xml",
        "https://library.example/ocr/a 1.xml",
        "file:///D:/work/a 1.xml",
        "text/a 1.xml",
    ],
)
def test_references_as_producers_write_them(tmp_path, reference):
    write(tmp_path, {"mets.xml": mets(reference), "alto/a 1.xml": alto("found")})
    [document] = read_clean(tmp_path)
    assert (document.source, texts([document])) == ("mets.xml", ["found"])


def test_a_mets_without_ocr_describes_the_pages_beside_it(tmp_path):
    record = "<mods><titleInfo><title>Almanac</title></titleInfo></mods>"
    write(tmp_path, {"mets.xml": mets(record=record), "ocr/1.xml": alto("one")})
    assert [document.title for document in read_clean(tmp_path)] == ["Almanac"]


def titled(title):
    return f"<mods><titleInfo><title>{title}</title></titleInfo></mods>"


@pytest.mark.parametrize(
    ("folder", "references"),
    [
        ("{book}_alto", "https://library.example/{book}/files/{page}.xml"),
        ("{book}_alto", "file:///opt/viewer/{page}.xml"),
        ("ocr/x{book}", "file:///D:/x{book}/{page}.xml"),
        ("{book}_alto", ""),
    ],
)
def test_books_whose_pages_have_the_same_names(tmp_path, folder, references):
    for book in ("b1", "b12"):
        listed = [references.format(book=book, page=page) for page in (1, 2) if references]
        write(tmp_path, {f"{book}.xml": mets(*listed, record=titled(book))})
        write(
            tmp_path / folder.format(book=book), {f"{n}.xml": alto(book + "x" * n) for n in (1, 2)}
        )
    books = {book.title: texts([book]) for book in read_clean(tmp_path)}
    assert books == {"b1": ["b1x", "b1xx"], "b12": ["b12x", "b12xx"]}


def test_a_book_takes_no_page_that_it_lacks_from_another(tmp_path):
    write(tmp_path, {"a.xml": mets("/x/1.xml", "/x/2.xml"), "a/1.xml": alto("a")})
    documents, [rejected] = read_all(write(tmp_path, {"b/2.xml": alto("b")}))
    assert [texts([d]) for d in documents] == [["a"], ["b"]] and "2.xml" in rejected.reason


def test_a_record_describes_only_the_pages_that_it_is_named_after(tmp_path):
    pages = {f"{book}_{n}.xml": alto(str(n)) for book in ("a", "ab", "c") for n in (1, 2)}
    wrapped = "<metadata><identifier>c</identifier><title>C</title></metadata>"
    write(tmp_path, {"a.mods.xml": titled("A"), "c_meta.xml": wrapped, **pages})
    assert [document.title for document in read_clean(tmp_path)] == ["A", None, "C"]


@pytest.mark.parametrize(
    ("names", "images"), [("12", ["x.jpg", "y.jpg"]), ("13", [None, None]), ("1", [None])]
)
def test_a_mets_of_images_gives_a_whole_run_of_pages_theirs(tmp_path, names, images):
    write(tmp_path, {f"ocr/{name}.xml": alto(name) for name in names})
    [book] = read_clean(write(tmp_path, {"mets.xml": mets("x.jpg", "y.jpg")}))
    assert [page.image for page in book.pages] == images


def test_hocr_of_several_pages_is_a_document_and_is_read_once(tmp_path):
    def volume(word):
        second = f'<div class="ocr_page"><span class="ocr_line">{word}</span></div></body>'
        return hocr("Title").replace("</body>", second)

    files = {
        "v1_hocr.html": volume("one"),
        "v1_chocr.html": volume("0ne"),
        "v2.hocr": volume("two"),
    }
    documents = read_clean(write(tmp_path, files))
    assert [len(document.pages) for document in documents] == [2, 2]


@pytest.mark.parametrize(
    ("names", "dates"),
    [
        (["1741/1", "1742/1"], ["1741", "1742"]),
        (["1741/1", "1742/1", "2050/1"], [None] * 3),
        (["box_1742_1", "box_937_1"], [None] * 2),
        (["1772/0057/1", "1772/1801/1"], ["1772"] * 2),
    ],
)
def test_a_running_number_is_no_year(tmp_path, names, dates):
    write(tmp_path / "d", {f"{name}.xml": alto("x") for name in names})
    for sources in ([tmp_path / "d"], sorted((tmp_path / "d").iterdir())):
        assert [document.date for document in read_clean(*sources)] == dates


def test_a_documents_own_number_is_no_year(tmp_path):
    write(tmp_path, {"1742/m.xml": mets("1.xml", root='OBJID="1742"'), "1742/1.xml": alto("x")})
    assert read_clean(tmp_path)[0].date is None


def test_a_broken_mets_costs_no_page(tmp_path):
    write(tmp_path, {"mets.xml": mets("1.xml")[:-20], "1.xml": alto("one")})
    documents, [rejected] = read_all(tmp_path)
    assert texts(documents) == ["one"] and rejected.path.endswith("mets.xml")


def test_a_page_keeps_its_number_when_others_are_lost(tmp_path):
    files = {"2.xml": "", "3.xml": alto("cut")[:-30], "4.xml": alto("four")}
    write(tmp_path, {"mets.xml": mets("1.xml", *files), **files})
    [document], rejected = read_all(tmp_path)
    assert [article.id for article in document.articles] == ["page4"]
    reasons = ("missing", "empty", "not well-formed")
    assert all(reason in one.reason for reason, one in zip(reasons, rejected, strict=True))


@pytest.mark.parametrize(
    "sources",
    [
        ["mets.xml"],
        ["*.xml"],
        ["**"],
        ["alto", "mets.xml"],
        ["mets.xml", "alto/1.xml", "."],
        [".", "alto", "."],
    ],
)
def test_however_a_delivery_is_named_it_is_read_once(tmp_path, monkeypatch, sources):
    pages = {"alto/1.xml": alto("one"), "alto/2.xml": alto("two")}
    monkeypatch.chdir(write(tmp_path, {"mets.xml": mets(*pages), **pages}))
    assert contents(read_clean(*sources)) == contents(read_clean(tmp_path))


def test_some_pages_named_alone_do_not_take_their_documents_key(tmp_path):
    one, two = (write(tmp_path, {f"{n}.xml": alto(str(n))}) / f"{n}.xml" for n in (1, 2))
    keys = [read_clean(*sources)[0].key for sources in ([tmp_path], [one, two], [one], [two])]
    assert keys[0] == keys[1] and len(set(keys)) == 3


def test_an_archive_beside_its_unpacked_copy(tmp_path):
    write(tmp_path, {"a/1.xml": alto("one"), "a.zip": zipped({"1.xml": alto("one")})})
    assert texts(read_clean(tmp_path)) == ["one"]
    write(tmp_path, {"a/1.xml": alto("two")})
    assert "differs from its namesake" in read_all(tmp_path)[1][0].reason


def test_documents_come_before_the_walk_ends(tmp_path):
    write(tmp_path, {f"issue{n}/{page}.xml": alto("x") for n in range(300) for page in (1, 2)})
    seen = []
    found = discover([str(tmp_path)], on_file=lambda: seen.append(1))
    next(found)
    assert len(seen) < 300 and 1 + len(list(found)) == 300


def test_progress_counts_every_file_also_in_an_archive(tmp_path):
    files = {"1.xml": alto("x"), "1.jp2": "", "1.txt": "x"}
    seen = []
    list(
        discover(
            [str(write(tmp_path, {**files, "a.zip": zipped(files)}))], None, lambda: seen.append(1)
        )
    )
    assert len(seen) == 7


UNREAD = {
    "FineReader": '<document xmlns="http://www.abbyy.com/FineReader_xml/FineReader10-schema-v1.xml"/>',
    "DjVu": "<!DOCTYPE DjVuXML><DjVuXML><BODY/></DjVuXML>",
    "TEI": '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text/></TEI>',
}


@pytest.mark.parametrize("format", UNREAD)
@pytest.mark.parametrize(
    ("name", "has_twin"),
    [
        *((name, False) for name in ("a/b7_3.xml", "a/b.tei.xml", "a/b8_djvu.xml", "c/tei.xml")),
        *((name, True) for name in ("a/b7_1_abbyy.xml", "a/tei/b7_2.xml", "a/b7.xml", "a/tei.xml")),
    ],
)
def test_ocr_that_is_not_read_is_named_unless_it_has_a_twin(tmp_path, format, name, has_twin):
    write(tmp_path, {"a/b7_1.xml": alto("one"), "a/b7_2.xml": alto("two"), name: UNREAD[format]})
    documents, rejected = read_all(tmp_path)
    assert texts(documents) == ["one", "two"]
    told = [(one.path, one.reason.partition(" XML is not read")[0]) for one in rejected]
    assert told == ([] if has_twin else [(str(tmp_path / name), format)])


def test_pages_wait_for_a_mets_in_a_far_folder(tmp_path):
    for n in range(300):
        write(tmp_path, {f"alto/{n}/1.xml": alto("x"), f"z/{n}.xml": mets(f"../alto/{n}/1.xml")})
    refs = list(discover([str(tmp_path)]))
    assert len(refs) == 300 and all(ref.is_listed for ref in refs)


def test_a_reference_travels_and_tells_of_changes(tmp_path):
    write(tmp_path, {"1.xml": alto("one")})
    [ref] = discover([str(tmp_path)], "papers")
    assert pickle.loads(pickle.dumps(ref)) == ref and ref.size == len(alto("one"))
    assert read_clean(tmp_path, collection="papers")[0].key == "papers"
    write(tmp_path, {"1.xml": alto("other")})
    assert next(discover([str(tmp_path)])).stamp != ref.stamp


def test_litter_is_passed_over(tmp_path):
    litter = {"._1.xml": b"\0\5", "1.jp2": b"<alto>", "notes.txt": "hello", "batch.xml": "<batch/>"}
    write(tmp_path, {"1.xml": alto("one"), "a.zip": zipped({"__MACOSX/._1.xml": "x"}), **litter})
    assert texts(read_clean(tmp_path)) == ["one"]


@pytest.mark.parametrize("name", ["2.xml", "2.hocr", "2.alto"])
def test_a_failed_download_among_loose_pages_is_named(tmp_path, name):
    write(tmp_path, {"1.xml": alto("one"), name: "<html>Not found</html>", "a.html": "<html/>"})
    documents, [rejected] = read_all(tmp_path)
    assert texts(documents) == ["one"] and rejected.path.endswith(name)


def test_a_file_name_that_is_not_text(tmp_path):
    write(tmp_path, {"caf\udce9/1.xml": alto("one"), "caf\udce9/2.xml": ""})
    [document], [rejected] = read_all(tmp_path)
    assert document.pages[0].source == "caf%E9/1.xml" and rejected.path.endswith("caf%E9/2.xml")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nowhere", "There is no nowhere"),
        ("*.zip", "There is no"),
        ("", "There is no"),
        (".", "Looked for ALTO, PAGE XML and hOCR"),
        ("unknown://place/x", "Copy the files to a folder"),
    ],
)
def test_a_source_without_ocr_is_an_error(tmp_path, monkeypatch, source, message):
    monkeypatch.chdir(write(tmp_path, {"scan.tif": b"II*"}))
    with pytest.raises(BeamXelError, match=message):
        read_all(source)
