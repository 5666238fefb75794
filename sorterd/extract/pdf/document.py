"""Reads a PDF's pages, by OCR where the text layer will not do, and then what is inside it."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import chain

import pypdfium2 as pdfium
from pypdfium2 import raw

from sorterd.documents import Document, Trouble
from sorterd.extract.context import CannotReadError, ParseContext, join_lines
from sorterd.extract.ocr import installed
from sorterd.extract.pdf.embedded import attachment_texts, form_text
from sorterd.extract.pdf.layers import TextLayer, text_layer
from sorterd.extract.settings import MAX_CHARACTERS, MAX_PAGES

_LEAST_DPI, _MOST_DPI = 200, 300
_WORD = re.compile(r"\w+")


def read_pdf(data: bytes, context: ParseContext) -> Document:
    """Return a PDF's text, with that of the files and forms inside it."""
    context.set_kind("pdf")
    with closing(_open(data)) as pdf:
        pdf.init_forms()
        layers = _text_layers(pdf, context)
        unread = sum(layer.wants_ocr for layer in layers)
        is_mostly_text = sum(layer.is_scan for layer in layers) < len(layers) / 2
        if unread and is_mostly_text and (lack := installed.lack(context.settings)):
            # A few pictures among pages of text are no reason to hold the file.
            context.note(f"{unread} of its pages were not fully read: {lack}")
            pages: Iterator[str] = (layer.text for layer in layers)
        else:
            pages = _page_texts(pdf, layers, context)
        text = join_lines(chain(pages, [form_text(pdf)], attachment_texts(pdf, context)))
        return Document(text, _metadata(pdf, "Title"), kind="pdf", date=_created(pdf))


def _open(data: bytes) -> pdfium.PdfDocument:
    # PDFium would repair a truncated file and give half of it. A linearised or updated PDF has
    # end marks in its middle, which objects follow; mere junk after the last one is common.
    end = data.rfind(b"%%EOF")
    if end < 0 or data.find(b" obj", end) >= 0:
        cause = "the PDF has no end yet: it is still being written, or was cut short"
        raise CannotReadError(cause, Trouble.INCOMPLETE)
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        cause = "it is protected by a password" if locked else "the PDF is damaged"
        raise CannotReadError(cause) from error


def _text_layers(pdf: pdfium.PdfDocument, context: ParseContext) -> list[TextLayer]:
    """Return the text layer of each page that will be used."""
    layers: list[TextLayer] = []
    length = 0
    for number in range(min(len(pdf), MAX_PAGES)):
        with closing(pdf[number]) as page:
            # Flattening draws what was typed into a form on the page, from its next loading on.
            if raw.FPDFPage_GetAnnotCount(page):
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(pdf[number]) as page:
            layers.append(layer := text_layer(page))
        length += len(layer.text)
        if length > MAX_CHARACTERS:
            return layers
    if len(pdf) > MAX_PAGES:
        context.note(f"only the first {MAX_PAGES} pages were read")
    return layers


def _page_texts(
    pdf: pdfium.PdfDocument, layers: list[TextLayer], context: ParseContext
) -> Iterator[str]:
    """Yield each page's text. Once OCR has borne out an odd layer, its fonts are trusted."""
    trusted: set[bytes] = set()
    for number, layer in enumerate(layers):
        if not layer.wants_ocr or (layer.fonts and layer.fonts <= trusted):
            yield layer.text
        elif layer.is_borne_out_by(seen := _by_ocr(pdf, number, layer, context)):
            trusted |= layer.fonts
            yield layer.text
        else:
            yield _merged(layer, seen)


def _by_ocr(pdf: pdfium.PdfDocument, number: int, layer: TextLayer, context: ParseContext) -> str:
    """Return what OCR sees on a page, or nothing if the file's limit has been reached."""
    from sorterd.extract.ocr.page import count_page, read_page
    from sorterd.extract.ocr.preparation import scale_to_fit

    if not count_page(context):
        return ""
    with closing(pdf[number]) as page:
        resolution = min(max(layer.dots_per_inch or _MOST_DPI, _LEAST_DPI), _MOST_DPI)
        scale = min(resolution / 72, scale_to_fit(*page.get_size()))
        picture = page.render(scale=scale, grayscale=True).to_pil().convert("L")
        return read_page(picture, context, suffices=layer.is_borne_out_by)


def _merged(layer: TextLayer, seen: str) -> str:
    """Return a page's text, from its layer and from what OCR has seen on it."""
    known = set(_WORD.findall(layer.text))
    if layer.is_gibberish and _is_new(seen, known):
        return seen
    # The layer is exact, so OCR adds only the lines that it lacks.
    return join_lines([*(line for line in seen.splitlines() if _is_new(line, known)), layer.text])


def _is_new(text: str, known: set[str]) -> bool:
    """Return whether most of a text is in words that are not known."""
    words = _WORD.findall(text)
    return 2 * sum(len(word) for word in words if word not in known) > sum(map(len, words))


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeError:
        return ""


def _created(pdf: pdfium.PdfDocument) -> float | None:
    """Return the day of creation. The time that follows it is often malformed."""
    day = _metadata(pdf, "CreationDate").removeprefix("D:")[:8]
    try:
        return datetime.strptime(day, "%Y%m%d").replace(hour=12, tzinfo=UTC).timestamp()
    except ValueError:
        return None
