"""Judges whether a PDF page's text layer holds what a person sees on the page."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import product

import pypdfium2 as pdfium
from pypdfium2 import raw

from sorterd.extract.plain import unix_lines

_Box = tuple[float, float, float, float]
"""The left, bottom, right and top of a rectangle, in points."""

_GRID = 12
_BODY = set(product(range(1, _GRID - 1), range(2, _GRID - 2)))  # Stamps lie outside these cells.
_SMALLEST_SCAN = 0.06
_SMALLEST_SCAN_ALONE = 0.01  # This share of the page is enough if its body has no text.
_BARE_FOR_EACH_WRITTEN = 3
_SAMPLED_PLACES = 150
_LONGEST_FONT_NAME = 128
_FULL_PAGE_CHARACTERS = 2500
_STAMP_CHARACTERS = 100
_OUTLINED_LETTERS = 100
_FEWEST_TO_JUDGE = 60
_SAMPLE_CHARACTERS = 1500
_FILLERS = re.compile(r"[\s\d._\-–—*=|/,:·•─-▟]")
_RIGHT_TO_LEFT = re.compile(r"[\u05b0-\u065f\u0670-\u06d5]+(?: [\u05b0-\u065f\u0670-\u06d5]+)*")
_FINAL_LETTERS = tuple("ךםןףץةى")  # Hebrew and Arabic have these only at the end of a word.
_VOWELS = "aeiouy"
_COMMON_LETTERS = "aeioulnrst"
_LEAST_AGREEMENT = 0.25  # OCR reads codes badly, but wrong letters agree only by chance.


@dataclass(frozen=True)
class TextLayer:
    """This is the text that a page carries, and whether OCR would find more."""

    text: str
    is_scan: bool = False
    """The page is a picture, and its text is at most a stamp."""
    has_picture: bool = False
    """A picture that could hold text takes up much more of the page than the text does."""
    is_gibberish: bool = False
    """The text does not look like language, as when a font maps its glyphs to the wrong letters."""
    dots_per_inch: float = 0
    """The resolution of the page's sharpest large picture."""
    fonts: frozenset[bytes] = frozenset()
    """The names of the fonts that the text is in, if it is gibberish."""

    @property
    def wants_ocr(self) -> bool:
        return self.is_scan or self.has_picture or self.is_gibberish

    def is_borne_out_by(self, seen: str) -> bool:
        """Return whether OCR sees the same gibberish, as on a page of codes or of encoded data.

        Digits are not compared, since a font with the wrong letters often has those right.
        """
        if not (self.is_gibberish and is_gibberish(seen)):
            return False
        shown = _letter_trigrams(seen)
        return len(shown & _letter_trigrams(self.text)) > _LEAST_AGREEMENT * len(shown)


def text_layer(page: pdfium.PdfPage) -> TextLayer:
    """Return the text layer of a page."""
    text_page = page.get_textpage()
    # PDFium puts U+0002 in place of a hyphen and line end inside a word.
    text = unix_lines(text_page.get_text_bounded()).replace("\x02", "").strip()
    text = in_reading_order(text)
    gibberish = is_gibberish(text)
    bounds = page.get_bbox()
    if gibberish:
        return TextLayer(text, is_gibberish=True, fonts=_fonts(text_page))
    if len(text) > _FULL_PAGE_CHARACTERS and _fills_page(text_page, bounds):
        return TextLayer(text)
    objects = list(page.get_objects())
    images = {each: _place(each) for each in objects if each.type == raw.FPDF_PAGEOBJ_IMAGE}
    if not images:
        return TextLayer(text, is_scan=not text and len(objects) > _OUTLINED_LETTERS)
    largest = max(images, key=lambda image: _area(images[image]))
    resolution = 72 * math.sqrt(math.prod(largest.get_px_size()) / max(_area(images[largest]), 1))
    if not text:
        return TextLayer(text, is_scan=True, dots_per_inch=resolution)
    share = sum(map(_area, images.values())) / max(_area(bounds), 1)
    if share < _SMALLEST_SCAN_ALONE:
        return TextLayer(text)
    written = _cells([text_page.get_rect(n) for n in range(text_page.count_rects())], bounds)
    if written & _BODY and (share < _SMALLEST_SCAN or any(map(_is_earlier_ocr, objects))):
        return TextLayer(text)
    bare = _cells(list(images.values()), bounds) - written
    has_picture = len(bare) > _BARE_FOR_EACH_WRITTEN * len(written & _BODY)
    is_scan = share > 0.5 and (len(text) <= _STAMP_CHARACTERS or not written & _BODY)
    return TextLayer(text, is_scan, has_picture, dots_per_inch=resolution)


def in_reading_order(text: str) -> str:
    """Turn Hebrew and Arabic round if the PDF has stored them as drawn, from left to right."""
    words = " ".join(_RIGHT_TO_LEFT.findall(text)).split()
    backward = sum(word.startswith(_FINAL_LETTERS) for word in words)
    forward = sum(word.endswith(_FINAL_LETTERS) for word in words)
    return _RIGHT_TO_LEFT.sub(lambda run: run[0][::-1], text) if backward > forward else text


def is_gibberish(text: str) -> bool:
    """Return whether a text is mostly symbols, mostly accents, or Latin in the wrong proportions.

    Languages in the Latin script have 30% to 50% of vowels, and letters drawn at random 23%.
    Ten common letters make up 55% to 80% of those languages, and 38% of random letters.
    """
    counts = Counter(_FILLERS.sub("", text[:_SAMPLE_CHARACTERS]).lower())
    if counts.total() < _FEWEST_TO_JUDGE:
        return False
    letters = latin = accented = vowels = common = 0
    for character, count in counts.items():
        letters += count * (unicodedata.category(character)[0] in "LM")
        if character.isalpha() and character < "\u0250":
            latin += count
            accented += count * (not character.isascii())
            base = unicodedata.normalize("NFD", character)[0]
            vowels += count * (base in _VOWELS)
            common += count * (base in _COMMON_LETTERS)
    if letters < 0.6 * counts.total():
        return True
    is_odd = vowels < 0.27 * latin or common < 0.48 * latin or accented > 0.5 * latin
    return latin > 0.9 * letters and is_odd


def _letter_trigrams(text: str) -> set[str]:
    letters = "".join(filter(str.isalpha, text.lower()))
    return {letters[at : at + 3] for at in range(len(letters) - 2)}


def _sample(text_page: pdfium.PdfTextPage) -> range:
    """Return the positions of some characters, spread evenly over the text."""
    count = text_page.count_chars()
    return range(0, count, 1 + count // _SAMPLED_PLACES)


def _fonts(text_page: pdfium.PdfTextPage) -> frozenset[bytes]:
    """Return the names of the fonts of a sample of the characters."""
    names = set()
    for position in _sample(text_page):
        name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
        # A space or line end that PDFium has put in has no font.
        if raw.FPDFText_GetFontInfo(text_page, position, name, len(name), None):
            names.add(name.value)
    return frozenset(names)


def _fills_page(text_page: pdfium.PdfTextPage, bounds: _Box) -> bool:
    """Return whether a sample of the characters shows that the text leaves no room for a scan."""
    boxes = [text_page.get_charbox(position) for position in _sample(text_page)]
    written = _cells(boxes, bounds)
    return _GRID**2 - len(written) <= _BARE_FOR_EACH_WRITTEN * len(written & _BODY)


def _is_earlier_ocr(each: pdfium.PdfObject) -> bool:
    """Return whether an object is invisible text, which OCR programs lay over a scan."""
    return bool(
        each.type == raw.FPDF_PAGEOBJ_TEXT
        and raw.FPDFTextObj_GetTextRenderMode(each) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    )


def _place(each: pdfium.PdfObject) -> _Box:
    """Return where an object is on the page. PDFium gives its place within its own group."""
    box: _Box = each.get_bounds()
    while each := each.container:
        box = each.get_matrix().on_rect(*box)
    return box


def _area(box: _Box) -> float:
    left, bottom, right, top = box
    return (right - left) * (top - bottom)


def _cells(boxes: list[_Box], page: _Box) -> set[tuple[int, int]]:
    """Return the column and row of each cell that the boxes touch, in a grid over the page."""

    def span(low: float, high: float, start: float, end: float) -> range:
        size = max(end - start, 1) / _GRID
        return range(
            max(0, int((low - start) / size)), min(_GRID, math.ceil((high - start) / size))
        )

    page_left, page_bottom, page_right, page_top = page
    return {
        cell
        for left, bottom, right, top in boxes
        for cell in product(
            span(left, right, page_left, page_right), span(bottom, top, page_bottom, page_top)
        )
    }
