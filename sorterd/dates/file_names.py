"""Reads from a file's name who made it up, and the date in it."""

import datetime
import re
import unicodedata
from functools import lru_cache
from typing import Literal

from sorterd.dates.mentions import Mention, find_mentions
from sorterd.dates.words import LETTER, is_filler, month_named, plain, word_set, words_in

Origin = Literal["device", "sender", "person"]
"""A scanner, camera or browser made the name up, or the sender's software did, or a person."""

_EXTENSION = re.compile(r"(\.tar)?\.(?!\d+\Z)[^.\s]{1,12}\Z", re.IGNORECASE)
_COPY_NUMBER = re.compile(r"(?: ?\(\d{1,3}\)){1,9}\Z")
_RANDOM = re.compile(r"(?=[0-9a-f-]*[a-f])(?=[0-9a-f-]*\d)[0-9a-f-]{16,}")
_TIMESTAMP = re.compile(
    r"(19|20)\d\d\D?\d\d\D?\d\d([\W_t]{0,3}| [a-zà]{1,2} )"
    r"([0-2]\d\D?|\d[.:h])[0-5]\d(\D?\d\d)?(?!\d)"
)
_COUNTER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{3,}")
_BLANK_WORKBOOK = re.compile(r"(book|mappe|classeur|libro|cartel|map|pasta|bok|ブック)\d")
_REFERENCE = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{4,}")
_SIX_DIGITS = re.compile(r"(?<!\d)(\d\d)(\d\d)(\d\d)(?!\d)")
_NUMBER_OR_WORD = re.compile(rf"(\d+)|(?:{LETTER}){{3,}}")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


_FROM_DEVICES = """
    scan scans scanned scanner scanning camscanner img image images dsc dscn dscf pxl photo foto
    picture bild screenshot bildschirmfoto capture doc docs document documents dokument documento
    dokumente file datei fichier archivo bestand download downloads downloaded untitled unbenannt
    unnamed unknown noname attachment anhang print printout output export pdf view getdocument
    gescannt gescanntes numérisation numérisé numériser téléchargement escaneo escaneado escáner
    descarga scansione digitalizar digitalização gescand skan skanning skannad scannable
    scansnap swiftscan hpscan epson xerox brn brw skm skmbt ccf cci titre título titolo naamloos
    getfile viewpdf attachments bijlage anexo adjunto allegato vedlegg bilaga bilag liite załącznik
    escanear arquivo fil plik soubor scannet skannet skannat workbook spreadsheet
    stream temp tmp
    スキャン 書類 ダウンロード 無題 扫描 扫描件 文档 스캔 문서 скан документ
"""
_DEVICE_FILLERS = word_set("""
    at um a om alle las de from am pm t x p page copy kopie copie copia new adobe whatsapp genius
    get show open fetch lens office microsoft my wa c e on van vom du sans sin senza sem
    retrieve display render aspx php mobile multifunction printer your ihre votre n nr no au
""")
_FOR_PAPERS = """
    statement statements estatement stmt invoice inv bill ebill receipt payslip paystub letter
    order confirmation report rechnung kontoauszug auszug abrechnung beleg quittung mitteilung
    facture relevé reçu avis bulletin courrier factura extracto recibo nómina fattura estratto
    ricevuta bolletta fatura extrato factuur afschrift rekeningafschrift nota loonstrook faktura
    monthly attestation échéancier quittance kontoutskrift kontoudtog specificatie nomina busta
    extrait compte comptes paie salaire mensuel correspondence remittance
    cedolino kontoutdrag lasku wyciąg 請求書 領収書 明細 明細書 发票 账单
"""
_DEVICE_WORDS, _KINDS_OF_PAPER = word_set(_FROM_DEVICES), word_set(_FOR_PAPERS)
STOCK_WORDS = _FROM_DEVICES + _FOR_PAPERS
"""These words are in the names that any scanner, browser or sender gives to files."""


def split_name(name: str) -> tuple[str, str]:
    """Return a name's stem, without the number that marks a copy, and its extension."""
    extension = _EXTENSION.search(name)
    stem = name[: extension.start()] if extension else name
    return _COPY_NUMBER.sub("", stem), extension[0] if extension else ""


@lru_cache(maxsize=4096)
def origin_of(name: str) -> Origin:
    """Return who seems to have made up a file's name."""
    stem = plain(split_name(name)[0])
    if not words_in(stem):
        dates = dates_in_name(name)
        return "person" if dates and dates[0].written == stem else "device"
    words = _telling_words(name)
    if (
        _RANDOM.search(stem)
        or _BLANK_WORKBOOK.fullmatch(stem)
        or (words and words <= _DEVICE_WORDS)
    ):
        return "device"
    if _TIMESTAMP.search(stem) and len(words) <= 1:
        return "device"
    for mention in dates_in_name(name):
        stem = stem.replace(mention.written, "-")
    has_counter, has_date = bool(_COUNTER.search(stem)), bool(dates_in_name(name))
    if words and all(map(is_kind_of_paper, words)) and not has_date:
        return "sender" if has_counter or " " not in stem else "person"
    return "sender" if has_counter and " " not in stem else "person"


def may_be_replaced(name: str) -> bool:
    """Return whether a program may have made a name, as it may `payslip_2026_03.pdf`."""
    stem, extension = split_name(name)
    if not name or origin_of(name) != "person":
        return bool(name)
    is_dense = " " not in stem and sum(map(str.isdecimal, stem)) >= 6
    is_a_second_download = stem + extension != name
    has_reference = any(word in _KINDS_OF_PAPER for word in _telling_words(name)) and bool(
        _REFERENCE.search(stem)
    )
    return is_dense or is_a_second_download or has_reference


def may_be_generated(name: str) -> bool:
    """Return whether a name may be replaced, or says as little as `Statement May 2026` does."""
    words = _telling_words(name)
    return may_be_replaced(name) or (bool(words) and all(map(is_kind_of_paper, words)))


def stock_form(name: str) -> str:
    """Return what a short name with no number has in common with its copies, or else nothing."""
    stem = plain(split_name(name)[0])
    return stem if len(words_in(stem)) <= 2 and not any(map(str.isdecimal, stem)) else ""


@lru_cache(maxsize=4096)
def shape_of_name(name: str) -> str:
    """Return what names from one source have in common: all but their numbers and months."""
    stem = unicodedata.normalize("NFC", split_name(name)[0])
    return _NUMBER_OR_WORD.sub(lambda m: "0" if m[1] or month_named(m[0]) else m[0], stem)


def _telling_words(name: str) -> set[str]:
    """Return a name's plain words, without those that belong to a date or only join others."""
    stem, words = split_name(name)[0], set()
    for word in words_in(stem):
        is_known = is_kind_of_paper(plain(word)) or plain(word) in _DEVICE_FILLERS
        words.update(words_in(plain(word if is_known else _CAMEL_CASE.sub(" ", word))))
    words -= _DEVICE_FILLERS
    known = set(filter(is_kind_of_paper, words))
    if not known or not any(map(str.isdecimal, stem)):
        return words  # "Letter May" may be for someone of that name.
    return known | {word for word in words - known if not is_filler(word) and not month_named(word)}


def is_kind_of_paper(word: str) -> bool:
    """Return whether a plain word only says what kind of paper a file is, as "invoice" does."""
    return word in _KINDS_OF_PAPER or word in _DEVICE_WORDS


@lru_cache(maxsize=4096)
def dates_in_name(name: str) -> tuple[Mention, ...]:
    """Return the whole dates in a file's name."""
    stem = plain(split_name(name)[0])
    mentions = find_mentions(stem) if sum(map(str.isdecimal, stem)) >= 4 else []
    return tuple(mentions)


def days_in_name(name: str) -> set[datetime.date]:
    """Return each day that a name may show. Six digits, as in `260314`, may be in any order.

    They may as well be a reference, so such a day counts only if it is on the page too.
    """
    mentions = list(dates_in_name(name))
    for digits in _SIX_DIGITS.findall(name):
        mentions += find_mentions("/".join(digits))
    return {each.day for mention in mentions for each in mention.interpretations}


def typed_dates(name: str, today: datetime.date) -> list[Mention]:
    """Return the dates that a person seems to have put in a name, and not a scanner's clock."""
    if not dates_in_name(name) or origin_of(name) == "device" or _TIMESTAMP.search(name):
        return []
    return [
        mention
        for mention in dates_in_name(name)
        if any(each.day.year <= today.year + 1 for each in mention.interpretations)
    ]
