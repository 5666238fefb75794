import datetime

import pytest

from sorterd.dates.habits import DatedExample, DateHabits
from sorterd.dates.mentions import find_mentions, searched_part
from sorterd.dates.own_date import Habits, own_date
from sorterd.documents import Document

TODAY = datetime.date(2026, 6, 1)
SAVED = datetime.datetime(2026, 5, 30, 12).timestamp()
DAY = datetime.date(2026, 3, 14)


def date_of(text, name="", filed=(), kind="pdf"):
    examples = [DatedExample(find_mentions(searched_part(t)), n, None) for n, t in filed]
    habits = Habits(DateHabits(examples), DateHabits())
    return own_date(Document(text=text, name=name, date=SAVED, kind=kind), lambda: habits, TODAY)


@pytest.mark.parametrize(
    "text",
    [
        *("14.03.26", "3/14/2026", "2026-03-14T10:12:00Z", "14. 3. 2026", "2026. 03. 14."),
        *(
            "14-MAR-26",
            "14Mar2026",
            "March 14th, 2026",
            "Mar 14 '26",
            "the 14th day of March, 2026",
        ),
        *("Lyon, le 14 mars 2026", "14 de marzo del 2026", "14 marca 2026 r.", "14 mrt. 2026"),
        *("2026. március 14.", "14. maaliskuuta 2026", "14 Μαρτίου 2026", "14 марта 2026 г."),
        *("١٤/٠٣/٢٠٢٦", "令和8年3月14日", "お知らせ R8.3.14", "2026년 3월 14일", "14 มีนาคม 2569"),
        *(
            "Köln, 14. Merz 2026",
            "14 de margo de 2026",
            "Date 14 03 2026",
            "Édité le 14 03 2026 à Lyon",
        ),
    ],
)
def test_a_date_is_read_in_the_forms_of_many_countries(text):
    assert date_of(text).day == DAY


@pytest.mark.parametrize(
    "label",
    ["Date of birth", "Hired", "Due date", "Expires", "Last payment", "Geburtsdatum", "Échéance"],
)
def test_a_date_of_something_else_does_not_count(label):
    assert date_of(f"{label}: 20/01/2026").day is None
    assert date_of(f"{label}: 20/01/2026\nLeeds, 14 March 2026").day == DAY


@pytest.mark.parametrize(
    "text",
    [
        "No date here",
        "Firmware version 1.2.10",
        "Sold 14 03 2026.50 in all",
        "Call 0800 14 03 2026 if you have any questions about this",
        "The whole class will be going to the coast on 20 April 2026 by coach, as planned.",
    ],
)
@pytest.mark.parametrize(
    "name", ["Scan 2026-05-30.pdf", "Adobe Scan 30 mai 2026.pdf", "X_20260530"]
)
def test_a_paper_without_a_date_never_gets_the_day_of_scanning(text, name):
    assert date_of(text, name).day is None


@pytest.mark.parametrize("name", ["20260529101500.pdf", "Account_20190412.pdf", "CCF29052026.pdf"])
def test_a_number_in_the_name_does_not_beat_the_page(name):
    assert date_of("Date: 14 March 2026", name).day == DAY


def test_a_date_that_a_person_typed_in_the_name_counts():
    assert date_of("No date here", "2026-03-14 Boiler.pdf").day == DAY


def test_a_statement_with_only_its_period_is_dated_by_the_end():
    assert date_of("Statement period 15 Feb 2026 to 14 Mar 2026").day == DAY


@pytest.mark.parametrize(
    "text",
    [
        "Bill Date 14-Mar-2026 Due Date 30-Mar-2026",
        "Datum 14.03.2026 fällig am 30.03.2026",
        "Opening balance 15 Feb 2026\nClosing balance 14 Mar 2026",
        "Relevé du 15/02/2026 au 14/03/2026",
        "Week ending 14 March 2026",
    ],
)
def test_a_second_label_makes_no_span_and_a_period_is_dated_by_its_end(text):
    assert date_of(text).day == DAY


def test_what_other_senders_mean_by_a_period_does_not_date_a_statement_by_its_start():
    payslip = "Pay period 1 May 2025 to 14 May 2025\nPaid 20 May 2025"
    examples = [DatedExample(find_mentions(searched_part(payslip)), "2025-05-20.pdf", None)] * 9
    statement = Document("Statement period 15 Feb 2026 to 14 Mar 2026", kind="pdf")
    assert own_date(statement, lambda: Habits(DateHabits(), DateHabits(examples)), TODAY).day == DAY


def test_day_and_month_are_ordered_by_the_page_then_by_the_folder_or_not_at_all():
    march, april = datetime.date(2026, 3, 4), datetime.date(2026, 4, 3)
    text = "Date: 03/04/2026"
    assert (date_of(text).day, set(date_of(text).candidates)) == (None, {march, april})
    american = [("scan.pdf", f"Date: 01/{day}/2026") for day in (20, 21, 22)]
    assert date_of(text, filed=american).day == march
    assert date_of(f"{text}\nDue: 25/04/2026", filed=american).day == april


def test_dated_names_teach_which_of_a_senders_dates_is_meant():
    def letter(month):
        return f"Date: 2026-{month:02}-20\nZabieg wykonano 2026-{month:02}-14"

    filed = [(f"2026-{month:02}-14 Clinic.pdf", letter(month)) for month in (1, 2, 4)]
    assert date_of(letter(3)).day == datetime.date(2026, 3, 20)
    assert date_of(letter(3), filed=filed).day == DAY


@pytest.mark.parametrize("text", ["Date: l4-Mar-2O26", "Date: 14/93/2026"])
def test_a_misread_date_is_mended_only_in_a_picture(text):
    assert date_of(text, kind="jpeg").day == DAY
    assert date_of(text).day is None


def invoice(day):
    return f"Dated {day - datetime.timedelta(days=3):%d %B %Y}\nSupplied {day:%d %B %Y}"


@pytest.mark.parametrize("form", ["%y%m%d", "%d%m%y", "%m%d%y"])
def test_six_digits_in_the_owners_names_teach_which_date_is_meant(form):
    days = [datetime.date(2025, month, 20) for month in range(1, 7)]
    filed = [(f"{day:{form}} Timber.pdf", invoice(day)) for day in days]
    assert date_of(invoice(DAY), filed=filed).day == DAY


def test_a_date_that_changes_once_a_year_is_not_that_of_a_monthly_paper():
    def payslip(day):
        return f"Review date 1 January {day.year}\nPayment {day:%d %B %Y}"

    days = [datetime.date(year, month, 14) for year in (2023, 2024, 2025) for month in range(1, 13)]
    assert date_of(payslip(DAY), filed=[("", payslip(day)) for day in days]).day == DAY
