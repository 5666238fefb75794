import pytest
from PIL import Image, ImageOps

from sorterd.documents import Trouble
from sorterd.extract.reader import Reader
from sorterd.extract.settings import ReadSettings
from tests import needs
from tests.extract.samples import install_tesseract, pdf, picture, read, saved

PAGE = picture("Electricity invoice")


def transparent():
    page = Image.new("RGBA", PAGE.size, "black")
    page.putalpha(ImageOps.invert(PAGE))
    return saved(page)


def photographed_sideways():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(PAGE.rotate(90, expand=True), "jpeg", exif=exif)


SCANS = {
    "png": lambda: saved(PAGE),
    "webp": lambda: saved(PAGE, "webp"),
    "sideways jpeg": photographed_sideways,
    "transparent": transparent,
    "16 bits": lambda: saved(PAGE.convert("I").point(lambda v: v * 200 + 9000).convert("I;16")),
    "pdf": lambda: pdf(PAGE),
    "stamped pdf": lambda: pdf((PAGE, "Scanned with an app")),
}


def recognised(data):
    needs.program("tesseract")
    return read(data, ocr_languages=("eng",)).document.text


@pytest.mark.parametrize("scan", SCANS)
def test_a_scan_is_read(scan):
    assert "Electricity invoice" in recognised(SCANS[scan]())


def test_every_page_of_a_tiff_is_read():
    tiff = saved(PAGE, "tiff", save_all=True, append_images=[picture("Second page")])
    assert recognised(tiff) == "Electricity invoice\nSecond page"


def test_a_page_fed_upside_down_is_read():
    lines = "Please find the invoice for the last\nquarter attached to this short letter\n" * 8
    assert "invoice for the last" in recognised(saved(picture(lines).rotate(180)))


def test_only_pages_without_text_go_to_ocr_and_only_up_to_the_limit(tmp_path, monkeypatch):
    runs = install_tesseract(tmp_path, monkeypatch)
    reading = read(pdf("first", PAGE, "", PAGE, PAGE, "last"), ocr_pages=2)
    assert reading.document.text == "first\nrecognised words\nrecognised words\nlast"
    assert len(runs.read_text().splitlines()) == 2
    assert "ocr_pages" in reading.note


@pytest.mark.parametrize("data", [saved(PAGE), pdf(PAGE), pdf("cover", PAGE)], ids=range(3))
def test_without_tesseract_a_scan_is_held_with_what_to_install(data, monkeypatch):
    monkeypatch.setenv("PATH", "")
    reading = read(data)
    assert reading.trouble is Trouble.NEEDS_OCR
    assert "apt install tesseract-ocr" in reading.note
    assert read(data, ocr_pages=0).trouble is None


def test_without_tesseract_a_picture_among_pages_of_text_holds_nothing_up(monkeypatch):
    monkeypatch.setenv("PATH", "")
    reading = read(pdf(PAGE, "one", "two"))
    assert (reading.document.text, reading.trouble) == ("one\ntwo", None)
    assert "tesseract" in reading.note


def test_a_language_is_named_while_it_is_missing_and_used_once_it_is_there(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    wanted = ("eng", "chi_sim")
    reader = Reader(ReadSettings(ocr_languages=wanted))
    signatures = [reader.ocr_signature()]
    runs = install_tesseract(tmp_path, monkeypatch)
    signatures += [reader.ocr_signature(), reader.ocr_signature()]
    assert "tesseract-ocr-chi-sim" in read(saved(PAGE), ocr_languages=wanted).note
    (tmp_path / "data" / "chi_sim").touch()
    assert len({*signatures, reader.ocr_signature()}) == 3
    assert read(saved(PAGE), ocr_languages=wanted).trouble is None
    assert "-l eng+chi_sim" in runs.read_text()


def test_by_default_the_installed_languages_are_used(tmp_path, monkeypatch):
    runs = install_tesseract(tmp_path, monkeypatch, languages=("deu", "eng", "osd"))
    read(saved(PAGE))
    assert "-l deu+eng " in runs.read_text()


@pytest.mark.parametrize(
    ("script", "trouble", "cause"),
    [
        ("exec sleep 60", Trouble.UNREADABLE, "read_seconds"),
        ("exit 1", Trouble.NEEDS_OCR, "failed"),
    ],
)
def test_a_failure_of_tesseract_is_named(script, trouble, cause, tmp_path, monkeypatch):
    install_tesseract(tmp_path, monkeypatch, script)
    reading = read(saved(PAGE), read_seconds=1)
    assert reading.trouble is trouble
    assert cause in reading.note
