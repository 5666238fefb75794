"""A name that the owner gave after filing must not be mistaken for what an arrival will have."""

import random
import statistics

import pytest
from msgspec.structs import replace

from sorterd.documents import Document
from sorterd.model.gate.gate import Gate, summary_line
from sorterd.model.gate.settings import GateSettings
from sorterd.model.inspection.backtest import backtest
from sorterd.model.inspection.explain import explain
from sorterd.model.model import Model
from sorterd.model.retraining import retrain
from sorterd.model.settings import ModelSettings
from sorterd.model.verdicts import Outcome

SETTINGS = ModelSettings(language="english", dimensions=8)
TOPICS = ["tax", "car", "pet"]


def paper(topic, number, name, folder=None, telling=10):
    """Most of its words are those of any topic, as in prose, so a name tells more than they do."""
    chance = random.Random(f"{topic} {number}")
    words = [f"{topic}{chance.randrange(40)}" for _ in range(telling)]
    words += [f"common{chance.randrange(300)}" for _ in range(40)]
    text = " ".join(chance.sample(words, len(words)))
    return Document(text, name=name, labels=(folder or topic,))


def renamed_but_for_tax(kept_name):
    def name(topic, number):
        return kept_name.format(number) if topic == "tax" else f"{topic}-{number + 100}.txt"

    return {n: paper(TOPICS[n % 3], n, name(TOPICS[n % 3], n)) for n in range(120)}


def twins():
    """Two folders that only the names of their files tell apart."""
    folders = [("First", "heron"), ("Second", "otter")] * 40
    return {n: paper("any", n, f"{word} {n}.txt", at) for n, (at, word) in enumerate(folders)}


def answered(model, arrivals):
    """The outcomes of arrivals that were all held, and then filed by their owner."""
    pairs = zip(model.rank(arrivals), arrivals, strict=True)
    return [
        Outcome(n, ranked.choice, ranked.signals, 0.5, False, ranked.choice in each.labels, n, n)
        for n, (ranked, each) in enumerate(pairs, 1000)
    ]


def moves(model, arrivals, outcomes=()):
    rankings = model.rank(arrivals)
    verdicts = Gate(GateSettings(), model, outcomes).judge(rankings)
    return [
        each.choice if verdict.move else None
        for each, verdict in zip(rankings, verdicts, strict=True)
    ]


@pytest.mark.parametrize("classifier", ["blend", "knn", "svm"])
@pytest.mark.parametrize(
    "kept", ["tax-{}.txt", "Scan {}.txt", "Invoice ({}).txt", "Gescannt {}.txt"]
)
def test_arrivals_move_as_they_would_if_the_owner_had_renamed_nothing(classifier, kept):
    settings = ModelSettings(language="english", dimensions=8, classifier=classifier)
    renamed = renamed_but_for_tax(kept)
    unnamed = {key: replace(each, name=f"{key + 100}.txt") for key, each in renamed.items()}
    as_it_comes = "scan{}.txt" if kept.startswith("tax") else kept
    arrivals = [paper(TOPICS[n % 3], n, as_it_comes.format(n)) for n in range(500, 530)]
    expected = moves(Model.fit(settings, unnamed), arrivals)
    assert sum(map(bool, expected)) >= 20
    assert moves(Model.fit(settings, renamed), arrivals) == expected


def test_a_name_that_only_one_folder_has_kept_does_not_overrule_a_clear_text():
    model = Model.fit(SETTINGS, renamed_but_for_tax("Postbox {}.txt"))
    arrivals = [paper(TOPICS[n % 3], n, f"Postbox {n}.txt") for n in range(500, 530)]
    assert [each.choice for each in model.rank(arrivals)] == [each.labels[0] for each in arrivals]


def test_a_familiar_name_does_not_file_a_stranger():
    model = Model.fit(SETTINGS, renamed_but_for_tax("tax-{}.txt"))
    assert not any(moves(model, [paper("boat", n, f"car-{n}.txt") for n in range(500, 520)]))


def test_no_estimate_takes_credit_for_the_owners_names():
    documents = twins()
    made = retrain(SETTINGS, documents)
    assert made.evaluation.accuracy < 0.8
    assert backtest(SETTINGS, GateSettings(), documents)["first_choice"] < 0.8
    assert "and 0% sure enough to file" in summary_line(GateSettings(), made.model)


@pytest.mark.parametrize("second", ["Second", "Renamed"])
def test_a_name_decides_between_folders_that_the_text_leaves_open(second):
    documents = twins()
    model = Model.fit(SETTINGS, documents)
    model.classifier()
    model.learn({key: replace(documents[key], labels=(second,)) for key in range(1, 80, 2)})
    for word, folder in (("heron", "First"), ("otter", second)):
        arrivals = [paper("any", n, f"{word} {n}.txt") for n in range(500, 520)]
        assert {each.choice for each in model.rank(arrivals)} == {folder}


def test_the_word_of_a_name_that_decided_is_the_first_clue():
    found = explain(Model.fit(SETTINGS, twins()), paper("any", 500, "Otter 500.txt"))
    assert (found.category, found.clues[0].text) == ("Second", "otter")


def test_a_file_without_text_is_known_by_its_name_in_the_estimates_too():
    words = ["ledger", "firmware"] * 15
    documents = {
        n: Document(name=f"{word} {n + 100}.bin", kind="binary", labels=(word[0].upper(),))
        for n, word in enumerate(words)
    }
    model = Model.fit(SETTINGS, documents)
    assert [each.right for each in model.out_of_fold] == [True] * 30
    assert moves(model, [Document(name="firmware 500.bin", kind="binary")]) == ["F"]


@pytest.mark.parametrize("kept", ["BRN3C2AF4_000{}.txt", "Adobe Scan {}.txt", "Doxie {}.txt"])
def test_a_folder_of_odds_and_ends_with_a_scanners_names_draws_in_no_scans(kept):
    documents = renamed_but_for_tax("tax-{}.txt")
    documents |= {n: paper(TOPICS[n % 3], n, kept.format(n), "Misc", 3) for n in range(120, 135)}
    model = Model.fit(SETTINGS, documents)
    arrivals = [paper(TOPICS[n % 3], n, kept.format(n)) for n in range(500, 530)]
    expected = moves(model, [replace(each, name="500.txt") for each in arrivals])
    assert sum(map(bool, expected)) >= 15
    assert moves(model, arrivals) == expected


def test_a_name_moves_a_file_only_once_arrivals_have_borne_it_out():
    model = Model.fit(SETTINGS, twins())
    kinds = [("heron", "First"), ("otter", "Second")] * 50
    arrivals = [paper("any", n, f"{word} {n}.txt", at) for n, (word, at) in enumerate(kinds, 500)]
    earlier, later = arrivals[:80], arrivals[80:]
    assert not any(moves(model, later))

    outcomes = answered(model, earlier)
    moved = moves(model, later, outcomes)
    assert sum(map(bool, moved)) >= 15
    assert all(at in (None, *each.labels) for at, each in zip(moved, later, strict=True))
    assert not any(moves(model, [replace(each, name="scan.txt") for each in later], outcomes))


def test_trust_in_one_folders_names_is_not_lent_to_another():
    documents = twins()
    for n in range(80, 160):
        name, folder = (f"Voltix {n}.txt", "Flat") if n % 2 else (f"cottage {n}.txt", "Cottage")
        documents[n] = paper("power", n, name, folder)
    model = Model.fit(SETTINGS, documents)
    kinds = [("heron", "First"), ("otter", "Second")] * 60
    arrivals = [paper("any", n, f"{word} {n}.txt", at) for n, (word, at) in enumerate(kinds, 500)]
    gate = Gate(GateSettings(), model, answered(model, arrivals[:100]))
    bills = [paper("power", n, f"Voltix {n}.txt") for n in range(700, 720)]
    trusted, others = (gate.judge(model.rank(each)) for each in (arrivals[100:], bills))
    assert statistics.median(each.confidence for each in trusted) > 0.9
    assert max(each.confidence for each in others) < 0.9


def test_the_folder_that_loses_by_name_is_no_further_category():
    model = Model.fit(SETTINGS, twins())
    ranked = model.rank([paper("any", n, f"otter {n}.txt") for n in range(500, 520)])
    assert {each.also for each in Gate(GateSettings(), model, ()).judge(ranked)} == {()}


def test_a_name_that_the_arrivals_of_both_twins_have_moves_none():
    model = Model.fit(SETTINGS, twins())
    folders = ["First", "Second"] * 50
    arrivals = [paper("any", n, f"heron {n}.txt", at) for n, at in enumerate(folders, 500)]
    for outcomes in ((), answered(model, arrivals[:80])):
        assert not any(moves(model, arrivals[80:], outcomes))


def test_a_file_with_no_known_word_gets_a_suggestion_from_its_name():
    def log(n, word):
        text = " ".join(map(str, random.Random(n).sample(range(10**6, 10**7), 20)))
        return Document(text, name=f"{word}_{n + 100}.csv", kind="csv", labels=(word[0].upper(),))

    words = ["solar", "weather"] * 15
    model = Model.fit(SETTINGS, {n: log(n, word) for n, word in enumerate(words)})
    ranked = model.rank([log(500, "solar"), log(501, "weather")])
    assert [each.choice for each in ranked] == ["S", "W"]


def test_a_devices_name_is_no_word_of_a_short_note():
    model = Model.fit(SETTINGS, renamed_but_for_tax("Scan {}.txt"))
    names = ["Scan 500.txt", "Scan tax1 500.txt"]
    counts = model.count([Document("car1 car2", name=name, kind="") for name in names])
    assert counts.sum(axis=1).tolist() == [2, 4]


@pytest.mark.parametrize("stranger", ["Gas.bin", "router-firmware.bin"])
@pytest.mark.parametrize("series", [["router-config"], ["router-config", "nas-dump", "tv-list"]])
def test_a_file_without_text_is_not_filed_by_its_type_or_by_one_word(stranger, series):
    def backup(name):
        return Document(name=name, kind="binary", labels=("Backups",))

    def bill(n, of):
        text = f"{of} bill amount due reference {of}{of} direct debit {n}"
        return Document(text, name=f"{of} {n}.txt", kind="text", labels=(of,))

    documents = {n: bill(n, of) for n, of in enumerate(["gas", "water", "phone"] * 12)}
    documents |= {n: backup(f"{series[n % len(series)]}-{n}.bin") for n in range(100, 124)}
    model = Model.fit(SETTINGS, documents)
    assert moves(model, [backup(stranger), backup("router-config-500.bin")]) == [None, "Backups"]


def test_backups_that_are_named_by_their_dates_alone_are_familiar_in_a_new_year():
    def backup(name):
        return Document(name=name, kind="binary", labels=("Backups",))

    documents = renamed_but_for_tax("tax-{}.txt")
    documents |= {200 + n: backup(f"2024-{n:02}-05.7z") for n in range(1, 13)}
    [ranked] = Model.fit(SETTINGS, documents).rank([backup("2025-02-07.7z")])
    assert ranked.choice == "Backups"
    assert ranked.signals.similarity > 0
