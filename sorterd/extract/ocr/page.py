"""Reads one page: once and cheaply, and again in other ways only if the result is poor."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from PIL.Image import Image

from sorterd.documents import Trouble
from sorterd.extract.context import CannotReadError, ParseContext, Tier
from sorterd.extract.ocr import installed, languages, preparation
from sorterd.extract.ocr.recognition import Recognition

_CLEAR = 0.85  # A page read with this much confidence seldom hides a misread date.
_DOUBTFUL = 0.5  # On real receipts, a page with less confidence has lost a third of its words.
_POOR = 0.4
_ILLEGIBLE = 0.3
_NOISE = 0.12
_FEWEST_SURE = 5
_LEAST_TILT = 4  # Tesseract follows lines that slope by fewer degrees.
_PHOTO_CHARACTERS = 40  # A photograph with fewer shows no document, and gets no second try.
_PAPER_WHITE = 0.7
_MOST_OTHER_LANGUAGES = 3
_RAPIDOCR_PIXELS = 2_000_000  # It needs about 350 MB of memory for each million.
_DATED_CHARACTERS = 100  # A page with less is a label or a sign, and is not expected to be dated.
_DATE = re.compile(
    r"""(?<![\d.])(?:
        [0-3]?\d\ ?([-/.])\ ?[0-3]?\d\ ?\1\ ?(?:(?:19|20)\d\d|\d\d)
      | (?:19|20)\d\d[-/.年년]\ ?[01]?\d[-/.月월]\ ?[0-3]?\d
      | [0-3]?\d[-/. ]+(?:de\ )?[^\W\d]{3,}[-/., ]+(?:de\ )?(?:19|20)\d\d
      | [0-3]?\d,\ ?(?:19|20)\d\d
    )(?!\d)""",
    re.VERBOSE,
)
_PROSE_LINE = re.compile(r"^(?:[^\s\d]+ +){9}", re.MULTILINE)
_LINES_IN_COLUMNS = 8


def count_page(context: ParseContext) -> bool:
    """Count a scanned page, and return whether it is within the file's limit.

    Raise if OCR is not installed, or may not run in this process.
    """
    limit = context.settings.ocr_pages
    if context.scanned_pages >= limit:
        context.note(f"only {limit} scanned pages are read (ocr_pages)")
        return False
    if cause := installed.lack(context.settings):
        raise CannotReadError(cause, Trouble.NEEDS_OCR)
    context.require(Tier.OCR)
    context.scanned_pages += 1
    return True


def read_page(
    page: Image, context: ParseContext, suffices: Callable[[str], bool] = lambda _: False
) -> str:
    """Return the text of a grey page, with each printed line on a line of its own.

    If the first reading `suffices`, no other is tried, however poor it seems.
    """
    page = preparation.shrink(page)
    if (tessdata := installed.tessdata()) is None:
        best = _read_with_rapidocr(page)
    else:
        search = _Search(page, preparation.clean(page), tessdata, context)
        if suffices(search.begin()):
            return search.best.text
        search.improve()
        best = search.best
        if installed.has_rapidocr() and _deserves_second_opinion(best, context):
            # Its failure, which is mostly for want of memory, must not cost the first reading.
            with suppress(Exception):
                best = _better(best, _read_with_rapidocr(search.original))
    if best.confidence < _POOR and best.characters >= _PHOTO_CHARACTERS:
        context.note("a picture is barely legible, or in a language that the OCR lacks")
    if best.confidence < _NOISE or best.sure_characters < _FEWEST_SURE:
        return ""  # The engine has made letters of a photograph's texture.
    return best.text


@dataclass
class _Search:
    """Tries tesseract on a page in one way after another, and keeps the best result."""

    original: Image
    cleaned: Image
    tessdata: installed.Tessdata
    context: ParseContext
    best: Recognition = field(default_factory=Recognition)

    def __post_init__(self) -> None:
        chosen = self.context.settings.ocr_languages
        # Languages that the user has named are all used on every page.
        self._choices = () if chosen else installed.languages()
        usual = (self.context.language, "eng", *self._choices)
        self._language = next((name for name in usual if name in self._choices), "+".join(chosen))
        # Reading a photograph line by line is slow, and finds nothing.
        self._is_paper = preparation.white_share(self.cleaned) >= _PAPER_WHITE

    def begin(self) -> str:
        """Read the page in the way that suits most, and return its text if it is paper at all."""
        if self._is_paper:
            self._try(self.cleaned, self._language, by_lines=True)
        return self.best.text

    def improve(self) -> None:
        """Try one way after another, for as long as the best result is poor."""
        if self._is_paper:
            self._try_darkening()
        if self.best.confidence < _DOUBTFUL:
            self._try_without_surroundings()
        if not self._is_paper:
            self._try(self.cleaned, self._language, by_lines=False)
        if self.best.characters < (1 if self._is_paper else _PHOTO_CHARACTERS):
            return
        if self.best.confidence < _DOUBTFUL and self._is_paper:
            self._try_levelling()
        if self.best.confidence < _DOUBTFUL:
            self._try_turning()
        if self.best.confidence < _ILLEGIBLE:
            # Light print on a dark ground, and very small print, are better left as they are.
            self._try(self.original, self._language, by_lines=False)
        if self._is_paper:
            self._try_other_scripts()
        found = languages.detect(self.best.text, self._choices)
        if found and found != self._language:
            # The wrong language reads confidently, but drops the accents.
            self._try(self.cleaned, found, by_lines=True, margin=0.9)
        if found:
            self.context.language = found
        is_prose = len(_PROSE_LINE.findall(self.best.text)) >= _LINES_IN_COLUMNS
        if is_prose and preparation.has_gutter(self.cleaned):
            self._try(self.cleaned, self._language, by_lines=False, margin=0.9)

    def _try(self, page: Image, language: str, by_lines: bool, margin: float = 1) -> bool:
        """Read the page, and return whether the result beats `margin` times the best so far."""
        from sorterd.extract.ocr import tesseract

        models = languages.with_english(language, self._choices)
        segmentation = tesseract.Segmentation.LINES if by_lines else tesseract.Segmentation.BLOCKS
        seconds = self.context.settings.read_seconds
        result = tesseract.recognise(page, self.tessdata.folder, models, segmentation, seconds)
        is_better = result.sure_characters > margin * self.best.sure_characters
        if is_better or not self.best.text:
            self.best, self._language = result, language
        return is_better

    def _try_darkening(self) -> None:
        best = self.best
        is_noise = best.confidence < _NOISE and best.characters >= _DATED_CHARACTERS
        if is_noise or best.confidence >= _DOUBTFUL:
            return  # A page full of noise is not faint, but turned or foreign.
        darker = preparation.darken(self.cleaned)
        if self._try(darker, self._language, by_lines=True) or self.best.confidence < _NOISE:
            self.cleaned = darker

    def _try_without_surroundings(self) -> None:
        if (sheet := preparation.cut_out_sheet(self.original)) is None:
            return
        cleaned = preparation.clean(sheet)
        if preparation.white_share(cleaned) < _PAPER_WHITE:
            return
        before = self.best
        is_better = self._try(cleaned, self._language, by_lines=True)
        # A sheet that lies askew or on its side gives many characters, none of them sure.
        is_print = self.best is not before and self.best.characters >= _PHOTO_CHARACTERS
        if is_print or (self._is_paper and (is_better or before.confidence < _NOISE)):
            self.original, self.cleaned, self._is_paper = sheet, cleaned, True

    def _try_levelling(self) -> None:
        if abs(degrees := preparation.tilt(self.cleaned)) >= _LEAST_TILT:
            level = preparation.turn(self.cleaned, degrees)
            if self._try(level, self._language, by_lines=True) or self.best.confidence < _ILLEGIBLE:
                self.original, self.cleaned = preparation.turn(self.original, degrees), level

    def _try_turning(self) -> None:
        from sorterd.extract.ocr import tesseract

        if "osd" not in self.tessdata.models:
            return
        original, cleaned = self.original, self.cleaned
        likeliest = tesseract.orientation(cleaned, self.tessdata.folder).degrees
        if likeliest == 180 and self.best.confidence >= _ILLEGIBLE:
            return  # No page reads this well upside down.
        # Tesseract is surer of the direction of the lines than of which way up they are.
        for degrees in (likeliest, (likeliest + 180) % 360):
            turned = cleaned.rotate(degrees, expand=True)
            if degrees and self._try(turned, self._language, self._is_paper, margin=1.2):
                self.original, self.cleaned = original.rotate(degrees, expand=True), turned
            if self.best.confidence >= _ILLEGIBLE:
                return
        if self.best.confidence < _NOISE:
            # It may be in another script, which reads as noise whichever way up it is.
            self.original, self.cleaned = (
                preparation.turn(each, likeliest) for each in (original, cleaned)
            )

    def _try_other_scripts(self) -> None:
        """Try each other script until the text is in a known language.

        Confidence is no guide, since Cyrillic or Greek capitals pass well for Latin ones.
        """
        from sorterd.extract.ocr import tesseract

        others = languages.in_other_scripts(self._language, self._choices)
        if len(others) > _MOST_OTHER_LANGUAGES:
            # There are too many to try, so only a poor page gets those of the script that it shows.
            can_ask = self.best.confidence < _DOUBTFUL and "osd" in self.tessdata.models
            script = can_ask and tesseract.orientation(self.cleaned, self.tessdata.folder).script
            others = [name for name in languages.BY_SCRIPT.get(script or "", ()) if name in others]
        for language in others:
            if self.best.confidence < _DOUBTFUL or not languages.detect(
                self.best.text, self._choices
            ):
                self._try(self.cleaned, language, by_lines=True, margin=1.05)


def _deserves_second_opinion(first: Recognition, context: ParseContext) -> bool:
    """Return whether a page is poorly read, or opens a document and shows no date."""
    shows_print = first.sure_characters >= _FEWEST_SURE or first.characters >= _DATED_CHARACTERS
    if not shows_print or first.confidence >= _CLEAR:
        return False
    if first.confidence < _DOUBTFUL:
        return True
    opens_document = context.scanned_pages == 1 and first.characters >= _DATED_CHARACTERS
    return opens_document and not _DATE.search(first.text)


def _read_with_rapidocr(page: Image) -> Recognition:
    from sorterd.extract.ocr import rapid

    return rapid.recognise(preparation.shrink(page, _RAPIDOCR_PIXELS))


def _better(first: Recognition, second: Recognition) -> Recognition:
    return second if second.sure_characters >= first.sure_characters else first
