"""Papers that share a template and differ in a few words."""

import random

import pytest
from msgspec.structs import replace

from sorterd.documents import Document
from sorterd.model import storage
from sorterd.model.gate.gate import Gate
from sorterd.model.gate.settings import GateSettings
from sorterd.model.inspection.explain import explain
from sorterd.model.model import Model
from sorterd.model.settings import ModelSettings
from tests.model.topics import archive

SETTINGS = ModelSettings(language="english")
FORMS = {
    "card": "Harbour Bank card statement for the account ending {} please pay by the due date",
    "rent": "Elmwood Lettings rent statement for flat {} of Orchard House with charges as listed",
    "school": "Hillside Primary writes to the parents of {} about term dates uniform and lunches",
    "water": "Valley Water quarterly bill with meter reading and sewerage for supply number {}",
}


def paper(form, mark, number, folder=None):
    """Return a form with amounts and a choice of 25 other words, as a statement has."""
    chance = random.Random(f"{form} {mark} {number}")
    lines = [f"shop{chance.randrange(60)}x {chance.randrange(99)}" for _ in range(25)]
    text = f"{FORMS[form].format(mark)} {' '.join(lines)}"
    return Document(text, labels=(folder,) if folder else ())


def household(each=8):
    kinds = [
        ("card", "6021", "Cards/Blue"),
        ("card", "7754", "Cards/Gold"),
        ("rent", "2", "Lets/Upper"),
        ("rent", "3", "Lets/Lower"),
        ("school", "Amy", "Amy/School"),
        ("water", "880413", "Water"),
    ]
    papers = [paper(form, mark, n, folder) for form, mark, folder in kinds for n in range(each)]
    return dict(enumerate(papers))


@pytest.fixture(scope="module")
def model():
    return Model.fit(SETTINGS, household())


def marks(model, document):
    return model.opinion(model.read([document])).marks[0]


@pytest.mark.parametrize(
    ("form", "mark", "folder"),
    [("card", "6021", "Cards/Blue"), ("card", "7754", "Cards/Gold"), ("rent", "3", "Lets/Lower")],
)
def test_one_number_parts_twins_by_a_wide_margin(model, form, mark, folder):
    for number in range(-5, 0):
        ranking = model.rank([document := paper(form, mark, number)])[0]
        assert ranking.choice == folder
        assert ranking.signals.best - ranking.signals.second > 0.5
        assert marks(model, document) > 0.9


@pytest.mark.parametrize(
    ("form", "mark"), [("card", "1138"), ("rent", "4"), ("school", "Ben"), ("water", "990021")]
)
def test_a_paper_with_the_template_but_other_marks_lacks_the_folders_own(model, form, mark):
    assert marks(model, paper(form, mark, -1)) < 0.3


def test_the_other_childs_letter_is_suggested_for_that_childs_empty_folder(model):
    told = model.copy()
    told.set_folders([*model.categories, "Ben/School", "Ben/Doctor", "Cleo/School"])
    rankings = told.rank([paper("school", "Ben", -1), paper("school", "Amy", -1)])
    assert [ranking.choice for ranking in rankings] == ["Ben/School", "Amy/School"]
    assert rankings[0].signals.examples == rankings[0].signals.similarity == 0


def test_a_twin_with_two_examples_gets_its_papers_and_not_a_strangers():
    green = {900 + n: paper("card", "1138", n, "Cards/Green") for n in range(2)}
    model = Model.fit(SETTINGS, household(each=12) | green)
    rankings = model.rank([paper("card", "1138", -1), paper("card", "5590", -1)])
    own, strange = Gate(GateSettings(), model, []).judge(rankings)
    assert (rankings[0].choice, own.move, strange.move) == ("Cards/Green", True, False)


def test_a_name_marks_its_folder_though_one_paper_there_was_misread():
    kinds = [*[("Amy", "Amy/School")] * 5, *[("Ben", "Ben/School")] * 4, ("8en", "Ben/School")]
    letters = [paper("school", mark, n, folder) for n, (mark, folder) in enumerate(kinds)]
    others = {key: each for key, each in household().items() if each.labels != ("Amy/School",)}
    model = Model.fit(SETTINGS, others | dict(enumerate(letters, 100)))
    assert (
        marks(model, paper("school", "Cleo", -1)) < 0.5 < marks(model, paper("school", "Ben", -1))
    )


def test_marks_count_for_nothing_in_an_archive_of_prose():
    model = Model.fit(SETTINGS, archive(common=40, tax=3, car=3))
    assert model.classifier().tuning.marks == 0


def test_the_deciding_words_are_shown_against_the_twin(model):
    found = explain(model, paper("card", "7754", -1))
    assert (found.rival, found.clues[0].text) == ("Cards/Blue", "account ending 7754")
    assert found.clues[0].share > 0.5


def test_a_new_twin_is_learned_without_a_retrain(tmp_path):
    storage.save(Model.fit(SETTINGS, household(each=36)), tmp_path / "model")
    model = storage.load(tmp_path / "model")
    model.learn({1000 + n: paper("card", "1138", n, "Cards/Green") for n in range(2)})
    assert model.rank([paper("card", "1138", -1)])[0].choice == "Cards/Green"
    assert marks(model, paper("card", "1138", -1)) > 0.5


def test_out_of_fold_predictions_do_not_know_the_labels_of_their_own_documents():
    chance = random.Random(0)
    forms = [paper("card", "6021", n, chance.choice("abcdef")) for n in range(60)]
    model = Model.fit(SETTINGS, household() | dict(enumerate(forms, 100)))
    assert model.classifier().tuning.templates
    right = [each.right for each in model.out_of_fold if each.item >= 100]
    assert sum(right) < 0.35 * len(right)


def test_prose_beside_the_forms_keeps_its_ranking():
    prose = archive(start=100, common=40, tax=20, car=20)
    model = Model.fit(SETTINGS, household() | prose)
    assert model.classifier().tuning.templates
    new = [replace(each, labels=()) for each in archive(start=200, common=40, tax=10).values()]
    assert {ranking.choice for ranking in model.rank(new)} == {"tax"}
    assert min(marks(model, each) for each in new) == 1


def test_a_folder_of_mixed_papers_takes_no_stranger_for_the_owners_address():
    address = "Mr and Mrs Ashby 4 Quarry Lane Upper Denton"
    kinds = [
        "Dental practice reminder of a check and polish",
        "Eye clinic prescription for reading glasses",
        "Laboratory results for blood iron",
    ]
    mixed = [Document(f"{address} {kind}", labels=("Health",)) for kind in kinds * 4]
    forms = [paper(form, "", n, form) for form in FORMS for n in range(8)]
    forms = [Document(f"{address} {each.text}", labels=each.labels) for each in forms]
    model = Model.fit(SETTINGS, dict(enumerate(forms + mixed)))
    assert marks(model, Document(f"{address} {kinds[0]}")) > 0.9
    assert marks(model, Document(f"{address} library books overdue")) <= 0.5


def payslip(employer, number, folder=None):
    form = "payslip for Kim Ashby staff grade four basic pay overtime income tax pension net pay"
    text, date = f"{employer} {form} {number * 37}", 1.6e9 + number * 86400
    return Document(text, date=date, labels=(folder,) if folder else ())


@pytest.mark.parametrize("count", [2, 12])
def test_a_paper_under_another_letterhead_lacks_the_marks_but_a_misread_one_has_them(count):
    slips = {100 + n: payslip("Norwood Castings", n, "Pay") for n in range(count)}
    model = Model.fit(SETTINGS, household() | slips)
    assert marks(model, payslip("Tern Logistics", 50)) == 0
    assert marks(model, payslip("Norwood Cast1ngs", 50)) > 0.9


def test_a_folder_takes_a_new_letterhead_once_the_user_has_filed_it_there():
    slips = {100 + n: payslip("Norwood Castings", n, "Pay") for n in range(12)}
    model = Model.fit(SETTINGS, household() | slips)
    model.learn({200: payslip("Tern Logistics", 50, "Pay")})
    assert marks(model, payslip("Tern Logistics", 51)) > 0.9


def test_one_misfiled_paper_does_not_open_a_folder_to_other_account_numbers():
    stray = {100: paper("school", "Amy", 99, "Water")}
    model = Model.fit(SETTINGS, stray | household(each=12))
    assert marks(model, paper("water", "990021", -1)) == 0


def test_a_mixed_folder_is_no_rival_for_the_small_print_that_it_shares():
    small_print = "keep this page for your records and tell us when you move house"
    papers = [
        replace(each, text=f"{each.text} {small_print * (key % 2)}")
        for key, each in household().items()
    ]
    notes = [Document(f"note{n}x memo{n}x {small_print}", labels=("Misc",)) for n in range(5)]
    model = Model.fit(SETTINGS, dict(enumerate(papers + notes)))
    signals = model.rank([Document(f"{paper('card', '6021', -1).text} {small_print}")])[0].signals
    assert signals.second < 0.25 * signals.best


@pytest.mark.parametrize("count", [3, 12])
def test_another_kind_of_paper_from_the_same_sender_is_suggested_but_lacks_the_marks(count):
    def letter(body, folder=None):
        sender = "Marlow Mutual of Dock Street Hull is a registered society with its own helpline"
        return Document(f"{sender} {body}", labels=(folder,) if folder else ())

    renewal = "motor policy renewal showing premium excess and breakdown cover"
    letters = {100 + n: letter(f"{renewal} {n * 37}", "Car") for n in range(count)}
    model = Model.fit(SETTINGS, household() | letters)
    other = letter("come to our open day with free cakes")
    assert model.rank([other])[0].choice == "Car"
    assert marks(model, other) < 0.5 < marks(model, letter(renewal.replace("excess", "exce5s")))
