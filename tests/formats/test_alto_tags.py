"""Writing named-entity tags into ALTO."""

import re
from dataclasses import replace

import pytest
from lxml import etree

from beam_xel.collection.discovery import DocumentRef, discover
from beam_xel.collection.entity_tags import tags_by_file, with_tagged_mentions
from beam_xel.collection.files import read_file
from beam_xel.collection.reading import read_with_origins
from beam_xel.document import Mention
from beam_xel.formats.alto_tags import Tag, read_tags, write_tags
from tests.deliveries import alto

PAGE = alto("Tea from Cape Town").replace("<Layout>", "<!-- <String/> --><Layout>")
TAGS = [Tag([2, 3], "LOC", 'Cape "Town" & Łódź', "http://www.wikidata.org/entity/Q5465", "\0")]
OURS = re.compile(r"<(a:)?NamedEntityTag ID=\"XEL[^>]*>\r?\n| TAGREFS=\"XEL_1\"| XEL_1")
V2 = "http://www.loc.gov/standards/alto/ns-v2#"
V2_1 = f"{V2} http://www.loc.gov/standards/alto/v2/alto-2-1.xsd"
XSI = 'xmlns:x="http://www.w3.org/2001/XMLSchema-instance"'
EXISTING = '<Tags><OtherTag ID="T" LABEL="x"/></Tags><Layout>'
VARIANTS = {
    "plain": (PAGE, "utf-8"),
    "prefixed": (re.sub(r"<(/?)(?=\w)", r"<\1a:", PAGE).replace("xmlns", "xmlns:a"), "utf-8"),
    "CRLF and quotes": (PAGE.replace("\n", "\r\n").replace('"', "'"), "utf-8"),
    "UTF-16": ("\ufeff" + PAGE.replace("UTF-8", "UTF-16"), "utf-16-be"),
    "Latin-1": (PAGE.replace("UTF-8", "ISO-8859-1").replace("Tea", "Thé"), "latin-1"),
    "tagged": (PAGE.replace("<Layout>", EXISTING).replace('"W3"', '"W3" TAGREFS="T"'), "utf-8"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_only_the_tags_change(variant):
    text, encoding = VARIANTS[variant]
    tagged = write_tags(text.encode(encoding), TAGS)

    assert read_tags(tagged) == dict.fromkeys((2, 3), ("XEL_1", "LOC", None))
    assert etree.fromstring(tagged).find(".//{*}NamedEntityTag").get("LABEL") == TAGS[0].label
    rest = OURS.sub("", tagged.decode(encoding))
    assert re.sub(r"<(a:)?Tags>\s*</(a:)?Tags>\s*", "", rest) == text
    assert write_tags(tagged, TAGS) == tagged


def test_a_later_run_replaces_an_earlier_runs_tags():
    later = [Tag([0], "ORG", "Tea")]
    assert write_tags(write_tags(PAGE.encode(), TAGS), later) == write_tags(PAGE.encode(), later)


def test_an_empty_tags_element_is_filled():
    tagged = write_tags(PAGE.replace("<Layout>", "<Tags/><Layout>").encode(), TAGS)
    assert tagged.count(b"<Tags") == 1 and len(read_tags(tagged)) == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", f'xmlns="{V2}"'),
        ('xmlns="http://schema.ccs-gmbh.com/ALTO"', f'xmlns="{V2}"'),
        (
            f'{XSI} x:noNamespaceSchemaLocation="a-1-2.xsd" xmlns:l="http://www.w3.org/TR/xlink"',
            f'{XSI} xmlns:l="http://www.w3.org/1999/xlink" xmlns="{V2}" x:schemaLocation="{V2_1}"',
        ),
        (
            f'xmlns="{V2}" {XSI} x:schemaLocation="p p.xsd {V2} alto-v2.0.xsd"',
            f'xmlns="{V2}" {XSI} x:schemaLocation="p p.xsd {V2_1}"',
        ),
        (f'xmlns="{V2}" {XSI} x:schemaLocation="{V2} alto-2-1.xsd"', None),
        ('xmlns="http://www.loc.gov/standards/alto/ns-v3#"', None),
    ],
)
def test_a_version_without_tags_is_raised_to_2_1(old, new):
    def page(root):
        return re.sub("<alto [^>]*>", f"<alto {root}".strip() + ">", PAGE).encode()

    tagged = write_tags(page(old), TAGS)
    assert tagged.splitlines()[1] == page(new or old).splitlines()[1]
    assert write_tags(tagged, TAGS) == tagged
    assert write_tags(page(old), []) == page(old)


def test_a_raised_file_states_the_unit_that_it_implied():
    old = re.sub(' xmlns="[^"]*"|<MeasurementUnit>pixel</MeasurementUnit>', "", PAGE)
    tagged = etree.fromstring(write_tags(old.encode(), TAGS))
    assert tagged.findtext("{*}Description/{*}MeasurementUnit") == "mm10"


@pytest.fixture(scope="module")
def faults(data):
    """The kinds of fault in a file, by the rules of ALTO 4, which hold all of 2.1's and 3's."""
    # The schema imports XLink by its address, so XLink's attributes are left out.
    source = etree.parse(data / "collections/xsd/alto-4-4.xsd")
    for element in source.xpath("//*[local-name() = 'import' or starts-with(@ref, 'xlink:')]"):
        element.getparent().remove(element)
    schema = etree.XMLSchema(source)

    def faults_in(page):
        root = etree.fromstring(page)
        etree.strip_attributes(root, "{*}type")
        for element in root.iter(etree.Element):
            element.tag = (
                f"{{{source.getroot().get('targetNamespace')}}}{etree.QName(element).localname}"
            )
        schema.validate(root)
        return {fault.message for fault in schema.error_log}

    return faults_in


@pytest.mark.parametrize("variant", VARIANTS)
def test_valid_alto_stays_valid(faults, variant):
    text, encoding = VARIANTS[variant]
    assert not faults(text.encode(encoding)) | faults(write_tags(text.encode(encoding), TAGS))


def test_real_alto_gains_no_fault(faults, collections):
    valid = 0
    for producer in collections.iterdir():
        refs = (ref for ref in discover([str(producer)]) if isinstance(ref, DocumentRef))
        files = (found for ref in refs for page in ref.pages for found in page.files)
        pages = (read_file(found.file) for found in files if found.format == "ALTO")
        if page := next((page for page in pages if page.count(b"String ") > 3), None):
            tagged, before = write_tags(page, TAGS), faults(page)
            assert read_tags(tagged)[2] == ("XEL_1", "LOC", None), producer.name
            assert len(faults(tagged)) <= len(before), producer.name
            valid += not before
    assert valid >= 10


def test_other_types_and_a_data_sets_own_tags_come_back_from_the_file(tmp_path):
    def read():
        [ref] = discover([str(tmp_path)])
        return read_with_origins(ref)

    (page := tmp_path / "1.xml").write_text(alto("Hamlet at Drury Lane in London"))
    mentions = (
        Mention(0, 6, "MISC", tag="prod.doctr"),
        Mention(10, 20, "LOC", tag="BUILDING"),
        Mention(24, 30, "MISC"),
    )
    reading = read()
    articles = (replace(reading.document.articles[0], mentions=mentions),)
    [(_, tags)] = tags_by_file(
        reading, replace(reading.document, articles=articles), lambda _: None
    )
    page.write_bytes(write_tags(page.read_bytes(), tags))
    assert b'TYPE="LOC.BUILDING"' in page.read_bytes()
    assert with_tagged_mentions(read(), reading.document).articles[0].mentions == mentions
