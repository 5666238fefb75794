import random
import sys
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps

from sorterd.documents import Trouble
from sorterd.extract import heif
from sorterd.extract.ocr import installed
from sorterd.extract.ocr.recognition import Recognition
from sorterd.extract.pdf.layers import is_gibberish
from sorterd.extract.reader import Reader
from sorterd.extract.settings import ReadSettings
from tests import needs
from tests.extract.samples import install_tesseract, pdf, picture, read, remove_ocr, saved

PAGE = picture("Electricity invoice")
HEIC = (Path(__file__).parent / "electricity-invoice.heic").read_bytes()
LETTER = "Please find the invoice for the last\nquarter attached to this short letter\n" * 4
GERMAN = (
    "Sehr geehrte Frau Müller,\nanbei ist die Gebühr für den März,\ndie wir von Ihnen erbitten."
)
STAMP = (
    "Digitised by the post room for the addressee, who may ask for the paper within a month. " * 2
)


def typeset(text, size=(1100, 500), points=36):
    page = Image.new("L", size, "white")
    try:
        font = ImageFont.truetype("DejaVuSans.ttf", points)
    except OSError:
        needs.missing("the DejaVu fonts are not installed")
    ImageDraw.Draw(page).text((30, 40), text, "black", font, spacing=14)
    return page


def shadowed():
    light = Image.linear_gradient("L").rotate(90).resize(PAGE.size).point(lambda v: 60 + 0.7 * v)
    return saved(ImageChops.multiply(PAGE, light), "jpeg")


def on_a_table(degrees):
    grain = random.Random(0).randbytes(1500)
    table = Image.frombytes("L", (150, 10), grain).resize((1500, 1100)).point(lambda v: 50 + v // 3)
    sheet = picture(f"Electricity invoice\n{LETTER}").convert("LA")
    sheet = sheet.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    table.paste(sheet.convert("L"), (200, 100), sheet.getchannel("A"))
    return saved(table, "jpeg")


def faint_beside_a_black_edge():
    page = PAGE.point(lambda level: 190 + level // 4)
    page.paste(0, (0, 280, 900, 300))
    return saved(page)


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
    "shadowed": shadowed,
    "light on dark": lambda: saved(ImageOps.invert(PAGE)),
    "pdf with a long stamp": lambda: pdf((PAGE, STAMP)),
    "pdf with a very long stamp": lambda: pdf((PAGE, f") Tj /F 0.3 Tf ({STAMP * 20}")),
    "on a table": lambda: on_a_table(2),
    "askew on a table": lambda: on_a_table(-20),
    "faint": faint_beside_a_black_edge,
    "pgm": lambda: saved(PAGE, "ppm"),
    "jpeg 2000": lambda: saved(PAGE, "jpeg2000"),
    "stamped pdf": lambda: pdf((PAGE, "Scanned with an app")),
}


def recognised(data):
    needs.program("tesseract")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "rapidocr", None)
        return read(data, ocr_languages=("eng",)).document.text


@pytest.mark.parametrize("scan", SCANS)
def test_a_scan_is_read(scan):
    assert "Electricity invoice" in recognised(SCANS[scan]())


def test_every_page_of_a_tiff_is_read():
    tiff = saved(PAGE, "tiff", save_all=True, append_images=[picture("Second page")])
    assert recognised(tiff) == "Electricity invoice\nSecond page"


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_that_was_fed_the_wrong_way_is_read(degrees):
    assert "invoice for the last" in recognised(saved(picture(LETTER).rotate(degrees, expand=True)))


def test_a_label_stays_on_the_line_of_its_value():
    page = typeset("Invoice date" + " " * 40 + "14.03.2025\nAmount due" + " " * 50 + "86.40")
    lines = [line.split() for line in recognised(saved(page)).splitlines()]
    assert lines == [["Invoice", "date", "14.03.2025"], ["Amount", "due", "86.40"]]


def test_columns_of_prose_are_read_one_after_the_other():
    page = Image.new("L", (1400, 640), "white")
    for left, line in (
        (0, "the left side has its own words\n"),
        (690, "and the right side has others too\n"),
    ):
        page.paste(typeset(line * 11, (690, 640), 38), (left, 0))
    text = recognised(saved(page))
    assert text.rindex("own words") < text.index("others too")


@pytest.mark.parametrize(
    "address", ["", "12 High Street\nLeeds\nPhone 0123"], ids=["alone", "beside"]
)
def test_a_letterhead_in_large_print_is_read(address):
    page = Image.new("L", (1700, 900), "white")
    page.paste(typeset("Acme Water", (1100, 300), 150))
    page.paste(typeset(address, (500, 300)), (1200, 0))
    page.paste(typeset(LETTER), (0, 350))
    assert "Acme Water" in recognised(saved(page))


def test_a_photograph_gives_no_text():
    texture = Image.effect_mandelbrot((900, 700), (-0.76, 0.09, -0.73, 0.12), 200)
    assert recognised(saved(texture)) == ""


def test_a_heic_photo_is_read():
    if not heif.is_installed():
        needs.missing("libheif is not installed")
    assert "Electricity invoice" in recognised(HEIC)
    assert read(HEIC[:-200]).trouble is Trouble.UNREADABLE


def test_without_libheif_a_heic_photo_is_held_with_what_to_install(tmp_path, monkeypatch):
    install_tesseract(tmp_path, monkeypatch)
    monkeypatch.setattr(heif, "is_installed", lambda: False)
    assert (read(HEIC).trouble, "libheif1" in read(HEIC).note) == (Trouble.NEEDS_OCR, True)


def test_a_page_in_another_installed_language_keeps_its_accents():
    if "deu" not in installed.languages():
        needs.missing("tesseract lacks German")
    assert read(saved(typeset(GERMAN))).document.text == GERMAN


@pytest.mark.parametrize(
    ("text", "gibberish"),
    [
        (LETTER, False),
        (GERMAN * 2, False),
        (
            "Zmrzlý čtvrtek: v příštích týdnech přijde vyúčtování služeb za první čtvrtletí. " * 2,
            False,
        ),
        ("Счёт за электричество нужно оплатить до конца месяца. " * 3, False),
        ("बिजली का बिल महीने के अंत तक चुकाना होगा। " * 4, False),
        ("01.03.2025 Rent ........ -900.00 EUR (standing order)\n" * 9, False),
        ("".join(chr(ord(c) - 29) if c.isalpha() else c for c in LETTER), True),
        ("".join(chr(ord(c) + 0xE000) if c.isalpha() else c for c in LETTER), True),
        ("".join(chr(ord(c) + 100) if c.isalpha() else c for c in LETTER), True),
    ],
    ids=range(9),
)
def test_a_text_layer_with_the_wrong_letters_is_told_from_language(text, gibberish):
    assert is_gibberish(text) == gibberish


def test_a_gibberish_layer_gives_way_to_what_the_page_shows(tmp_path, monkeypatch):
    install_tesseract(tmp_path, monkeypatch)
    assert read(pdf("ZDWHU DQG VHZHUDJH ELOO\n" * 5)).document.text == "recognised words"


def codes(seed):
    choices = random.Random(seed).choices
    return "\n".join("".join(choices("BCDFGHKLMNPQRSTVWXZ", k=24)) for _ in range(6))


def test_pages_of_codes_keep_their_exact_layer_once_ocr_has_borne_one_out(tmp_path, monkeypatch):
    (tmp_path / "seen").write_text(codes(0).replace("B", "8").replace("Z", "2"))
    runs = install_tesseract(tmp_path, monkeypatch, "cat seen")
    pages = [codes(seed) for seed in range(3)]
    assert read(pdf(*pages)).document.text == "\n".join(pages)
    assert len(runs.read_text().splitlines()) == 1


def test_a_page_of_codes_does_not_vouch_for_another_font(tmp_path, monkeypatch):
    (tmp_path / "seen").write_text(codes(0))
    install_tesseract(tmp_path, monkeypatch, "cat seen; echo water and sewerage bill > seen")
    before, _, after = pdf(codes(0), "ZDWHU DQG VHZHUDJH ELOO\n" * 5).rpartition(b"Helvetica")
    text = read(before + b"Courier  " + after).document.text
    assert text == codes(0) + "\nwater and sewerage bill"


def test_codes_in_a_font_with_the_wrong_letters_are_all_read_by_ocr(tmp_path, monkeypatch):
    amounts = "\n12.50 340.75 1998.20 77.10"
    (tmp_path / "seen").write_text(codes(9) + amounts)
    install_tesseract(tmp_path, monkeypatch, "cat seen")
    text = read(pdf(codes(0) + amounts, codes(1) + amounts)).document.text
    assert text == "\n".join([codes(9) + amounts] * 2)


def test_a_page_of_text_on_printed_stationery_needs_no_ocr(tmp_path, monkeypatch):
    runs = install_tesseract(tmp_path, monkeypatch)
    assert (
        "Please find"
        in read(pdf((PAGE, (LETTER.replace("\n", " ")[:150] + "\n") * 14))).document.text
    )
    assert not runs.exists()


def test_the_extra_reads_scans_where_tesseract_is_missing(monkeypatch):
    needs.module("rapidocr")
    monkeypatch.setenv("PATH", "")
    page = typeset("Invoice date" + " " * 30 + "14.03.2025\nElectricity")
    with closing(Reader(ReadSettings())) as reader:
        text = reader.read(saved(page), "").document.text
    assert text == "Invoice date  14.03.2025\nElectricity"


@pytest.mark.parametrize(("date", "is_read_again"), [("14/03/25", False), ("14/O3/25", True)])
def test_the_extra_reads_a_first_page_again_if_it_shows_no_date(
    date, is_read_again, tmp_path, monkeypatch
):
    needs.module("rapidocr")
    install_tesseract(tmp_path, monkeypatch, f"echo {date} {'scripted ' * 14}")
    with monkeypatch.context() as patch:
        patch.setattr(installed, "has_rapidocr", lambda: True)
        patch.delitem(sys.modules, "rapidocr")
        assert ("quarter attached" in read(saved(picture(LETTER))).document.text) == is_read_again


def test_only_pages_without_text_go_to_ocr_and_only_up_to_the_limit(tmp_path, monkeypatch):
    runs = install_tesseract(tmp_path, monkeypatch)
    reading = read(pdf("first", PAGE, "", PAGE, PAGE, "last"), ocr_pages=2)
    assert reading.document.text == "first\nrecognised words\nrecognised words\nlast"
    assert len(runs.read_text().splitlines()) == 2
    assert "ocr_pages" in reading.note


@pytest.mark.parametrize("data", [saved(PAGE), pdf(PAGE), pdf("cover", PAGE)], ids=range(3))
def test_without_tesseract_a_scan_is_held_with_what_to_install(data, tmp_path, monkeypatch):
    remove_ocr(tmp_path, monkeypatch)
    reading = read(data)
    assert reading.trouble is Trouble.NEEDS_OCR
    assert "apt install tesseract-ocr" in reading.note
    assert read(data, ocr_pages=0).trouble is None


def test_without_tesseract_a_picture_among_pages_of_text_holds_nothing_up(tmp_path, monkeypatch):
    remove_ocr(tmp_path, monkeypatch)
    reading = read(pdf(PAGE, "one", "two"))
    assert (reading.document.text, reading.trouble) == ("one\ntwo", None)
    assert "tesseract" in reading.note


def test_a_language_is_named_while_it_is_missing_and_used_once_it_is_there(tmp_path, monkeypatch):
    remove_ocr(tmp_path, monkeypatch)
    wanted = ("eng", "chi_sim")
    reader = Reader(ReadSettings(ocr_languages=wanted))
    signatures = [reader.ocr_signature()]
    runs = install_tesseract(tmp_path, monkeypatch)
    signatures += [reader.ocr_signature(), reader.ocr_signature()]
    assert "tesseract-ocr-chi-sim" in read(saved(PAGE), ocr_languages=wanted).note
    (tmp_path / "data" / "chi_sim").touch()
    assert len({*signatures, reader.ocr_signature()}) == 3
    assert read(saved(PAGE), ocr_languages=wanted).trouble is None
    assert "eng+chi_sim" in runs.read_text()


@pytest.mark.parametrize(("archive", "language"), [([], "eng"), ([GERMAN, GERMAN, LETTER], "deu")])
def test_a_scan_is_read_once_in_the_archives_language(archive, language, tmp_path, monkeypatch):
    runs = install_tesseract(tmp_path, monkeypatch, languages=("deu", "eng", "fra", "osd"))
    with closing(Reader(ReadSettings(), lambda: archive)) as reader:
        reader.read(saved(PAGE), "")
    assert runs.read_text().split()[1:] == [language]


def test_a_page_in_no_known_language_is_tried_in_other_scripts(tmp_path, monkeypatch):
    script = '[ "$1" = eng ] && echo MOJIOKO || echo МОЛОКО И СМЕТАНА'
    install_tesseract(tmp_path, monkeypatch, script, languages=("eng", "rus"))
    assert read(saved(PAGE)).document.text == "МОЛОКО И СМЕТАНА"


def test_japanese_is_not_cut_into_words():
    assert Recognition.of("請求 書 を 送り ます 。 A 1", []).text == "請求書を送ります。 A 1"


def test_a_page_past_the_deadline_is_named():
    needs.program("tesseract")
    reading = read(saved(picture(LETTER)), read_seconds=0.001)
    assert (reading.trouble, "read_seconds" in reading.note) == (Trouble.UNREADABLE, True)


def test_a_damaged_model_is_not_the_files_fault(tmp_path, monkeypatch):
    needs.program("tesseract")
    (tmp_path / "eng.traineddata").write_bytes(b"damaged")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    reading = read(saved(PAGE))
    assert (reading.trouble, "failed to load" in reading.note) == (Trouble.NEEDS_OCR, True)
