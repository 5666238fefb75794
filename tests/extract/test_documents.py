import pytest

from sorterd.documents import Trouble
from sorterd.extract.settings import MAX_PAGES
from tests.extract.samples import docx, opendocument, pdf, read

FILES = {
    "pdf": pdf("water bill"),
    "docx": docx("wa", "ter bill"),
    "rtf": rb"{\rtf1\ansi {\b wa}ter bill}",
    **{kind: opendocument(kind, "water bill") for kind in ("odt", "ods", "odp")},
}


@pytest.mark.parametrize("name", ["", "A.PDF", "wrong.txt", "wrong.eml"])
@pytest.mark.parametrize("kind", FILES)
def test_the_content_tells_the_format(kind, name):
    reading = read(FILES[kind], name)
    assert (reading.document.kind, reading.document.text) == (kind, "water bill")
    assert (reading.trouble, reading.note) == (None, "")


def test_a_documents_own_title_and_date_are_read():
    core = "<dc:title>R&amp;D</dc:title><dcterms:modified>2024-03-01T12:00:00Z</dcterms:modified>"
    for data in (
        pdf("x", info=b"/Title(R&D)/CreationDate(D:20240301093000+01'00')"),
        docx("x", extra={"docProps/core.xml": core}),
    ):
        document = read(data).document
        assert (document.subject, document.date) == ("R&D", 1709294400)


def test_a_pdf_encrypted_with_an_empty_password_is_read():
    data = pdf("bank statement", password=b"")
    assert b"statement" not in data
    assert read(data).document.text == "bank statement"


def test_a_pdf_with_a_password_is_held_with_the_cause():
    reading = read(pdf("bank statement", password=b"secret"))
    assert (reading.trouble, reading.document.kind) == (Trouble.UNREADABLE, "pdf")
    assert "password" in reading.note


def test_a_word_hyphenated_in_a_pdf_is_whole():
    assert read(pdf("your insur-\nance policy")).document.text == "your insurance policy"


@pytest.mark.parametrize("kind", ["pdf", "docx", "odt"])
def test_a_container_cut_anywhere_is_incomplete(kind):
    data = FILES[kind]
    assert {read(data[:end]).trouble for end in range(5, len(data) - 1, 7)} == {Trouble.INCOMPLETE}


def test_a_pdf_with_half_an_update_is_incomplete():
    assert read(FILES["pdf"] + b"9 0 obj\n<<").trouble is Trouble.INCOMPLETE


def test_junk_around_a_pdf_is_passed_over():
    assert read(b"Warning\n" + FILES["pdf"] + b"<html>" * 900).document.text == "water bill"


def test_text_that_mentions_a_pdf_header_is_text():
    assert read(b"Such files begin with %PDF-1.4 and so on.").document.kind == "text"


def test_a_damaged_pdf_is_held():
    reading = read(b"%PDF-1.4\nnothing\n%%EOF\n")
    assert (reading.trouble, reading.note) == (Trouble.UNREADABLE, "the PDF is damaged")


def test_a_long_pdf_is_read_from_its_first_pages():
    reading = read(pdf(*["page"] * (MAX_PAGES + 1)))
    assert reading.document.text.count("page") == MAX_PAGES
    assert "first 500 pages" in reading.note
