import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from sorterd.model.gate.gate import Gate, summary_line
from sorterd.model.gate.settings import GateSettings
from sorterd.model.verdicts import Outcome, Prediction, Ranking, Signals

Model = partial(SimpleNamespace, is_paperwork=False)


def ranking(lead, folder="a", similarity=0.8):
    best, second = 0.5 + lead / 2, 0.5 - lead / 2
    return Ranking([(folder, best), ("other", second)], Signals(best, second, similarity, 20))


def cases(count, chance, ease=7):
    """Rankings whose chance of being right is known."""
    for _ in range(count):
        lead = chance.random() * 0.9
        truth = 1 / (1 + np.exp(-ease * lead))
        yield ranking(lead, f"f{chance.randrange(5)}"), bool(chance.random() < truth), truth


def model_with(judged):
    made = [
        Prediction(-number, (each.scores[0][0] if right else "other",), each, True)
        for number, (each, right, *_) in enumerate(judged, 1)
    ]
    return Model(out_of_fold=made, categories=("a", "other"))


def outcomes(*kinds, folder="a"):
    fates = {"stood": (True, None), "corrected": (True, False), "followed": (False, True)}
    signals = ranking(0.8).signals
    return [Outcome(n, folder, signals, 0.99, *fates[kind], n, n) for n, kind in enumerate(kinds)]


def live(budget, attention, ease=7):
    chance = random.Random(1)
    model, history, moves = model_with(cases(1000, chance)), [], []
    for _ in range(60):
        batch = list(cases(50, chance, ease))
        gate = Gate(GateSettings(max_misfile_rate=budget), model, history)
        verdicts = gate.judge([each for each, *_ in batch])
        for (each, right, _), (move, confidence, *_) in zip(batch, verdicts, strict=True):
            unseen = move and (right or chance.random() > attention)
            now, fate = len(history), None if unseen else right
            history.append(
                Outcome(now, each.scores[0][0], each.signals, confidence, move, fate, now, now)
            )
            moves += [right] * move
    return len(moves) / len(history), 1 - np.mean(moves)


EASY = model_with([(ranking(0.8), True)] * 500)


def test_confidence_is_the_chance_of_being_right():
    chance = random.Random(0)
    gate = Gate(GateSettings(), model_with(cases(1500, chance)), [])
    rankings, _, truths = zip(*cases(300, chance), strict=True)
    errors = np.array([verdict.confidence for verdict in gate.judge(rankings)]) - truths
    assert np.abs(errors).mean() < 0.04


@pytest.mark.parametrize("budget", [0.02, 0.05])
def test_the_budget_is_used_and_kept_for_a_user_who_corrects_everything(budget):
    moved, misfiled = live(budget, attention=1)
    assert moved > 0.45
    assert misfiled < 1.2 * budget


def test_silence_from_a_user_who_never_looks_is_not_taken_for_praise():
    assert live(0.02, attention=0)[1] < 0.04


def test_it_grows_careful_when_arrivals_are_harder_than_the_archive():
    moved, misfiled = live(0.02, attention=1, ease=3)
    assert moved < 0.2
    assert moved * misfiled < 0.01


def test_misfiles_over_the_budget_cost_more_than_the_same_mistakes_in_suggestions():
    model = model_with(cases(1000, random.Random(0)))

    def riskiest_move(mistakes, moved):
        wrong = [
            Outcome(n, f"f{n % 5}", ranking(0.4).signals, 0.9, moved, False, n, n)
            for n in range(mistakes)
        ]
        return 1 - Gate(GateSettings(max_misfile_rate=0.05), model, wrong).standing().threshold

    assert riskiest_move(1, moved=True) > 0.9 * riskiest_move(1, moved=False)
    assert riskiest_move(6, moved=True) < 0.5 * riskiest_move(6, moved=False)


def test_a_stranger_is_held_however_clear_its_lead():
    usual, strange = Gate(GateSettings(), EASY, []).judge([ranking(0.8), ranking(0.8, "a", 0.3)])
    assert (usual.move, strange.move) == (True, False)
    assert "not much like anything" in strange.reason


def test_a_corrected_folder_loses_its_autonomy_and_earns_it_back():
    def moves(*kinds):
        gate = Gate(GateSettings(), EASY, outcomes(*["stood"] * 100, *kinds))
        verdicts = gate.judge([ranking(0.8), ranking(0.8, "b")])
        return [verdict.move for verdict in verdicts], gate.standing().suspended

    assert moves("corrected") == ([True, True], ())
    assert moves("corrected", "corrected") == ([False, True], ("a",))
    assert moves("corrected", "corrected", "followed") == ([False, True], ("a",))
    assert moves("corrected", "corrected", *["followed"] * 3) == ([True, True], ())


def test_corrections_of_old_moves_suspend_a_folder_too_and_status_says_so():
    history = outcomes("corrected", "corrected", *["stood"] * 78)
    history[:2] = [each._replace(judged_at=100) for each in history[:2]]
    standing = Gate(GateSettings(), EASY, history).standing()
    assert standing.suspended == ("a",)
    assert standing.notes == ("Only suggested, after corrections: a.",)


def test_mistakes_within_the_budget_suspend_nothing():
    history = outcomes(*(["stood"] * 49 + ["corrected"]) * 10)
    assert Gate(GateSettings(), EASY, history).standing().suspended == ()


def test_a_small_archive_files_clear_matches_and_says_that_nothing_is_proven():
    model = model_with([(ranking(0.6), True)] * 9)
    gate = Gate(GateSettings(), model, [])
    assert [each.move for each in gate.judge([ranking(0.6), ranking(0.1)])] == [True, False]
    assert "not yet proven" in gate.standing().summary
    assert Gate(GateSettings(), EASY, []).standing().proven


def test_a_budget_of_nothing_moves_nothing():
    assert not Gate(GateSettings(max_misfile_rate=0), EASY, []).judge([ranking(1)])[0].move


@pytest.mark.parametrize(
    ("threshold", "move", "also"), [(0.3, True, ("other",)), (0.5, True, ()), (0.7, False, ())]
)
def test_a_fixed_threshold_assigns_every_category_over_it(threshold, move, also):
    gate = Gate(GateSettings(threshold=threshold), EASY, outcomes("corrected", "corrected"))
    verdict = gate.judge([ranking(0.2, similarity=0.01)])[0]
    assert (verdict.move, verdict.also) == (move, also)


def test_without_a_ranking_or_any_evidence_it_holds():
    gate = Gate(GateSettings(), model_with([]), [])
    assert gate.judge([]) == []
    assert gate.judge([Ranking([], Signals())])[0][:2] == (False, 0)


def muddled(count, *folders):
    """Clear-looking choices among folders that are right only by chance."""
    chance = random.Random(0)
    for _ in range(count):
        first, second = chance.sample(folders, 2)
        signals = ranking(chance.uniform(0.3, 0.9)).signals
        scores = [(first, signals.best), (second, signals.second)]
        yield Prediction(0, (chance.choice([first, second]),), Ranking(scores, signals), True)


def beside(model, predictions):
    mixed = [*model.out_of_fold, *predictions]
    random.Random(0).shuffle(mixed)
    return Model(out_of_fold=mixed, categories=model.categories)


def moves(model, rankings, recent=()):
    return sum(each.move for each in Gate(GateSettings(), model, []).judge(rankings, recent))


def test_a_shuffled_record_earns_less_than_the_same_one_in_time_order():
    in_order = model_with(cases(400, random.Random(3), ease=5))
    shuffled = [each._replace(in_time_order=False) for each in in_order.out_of_fold]
    models = in_order, Model(out_of_fold=shuffled, categories=in_order.categories)
    earned, wary = (Gate(GateSettings(max_misfile_rate=0.05), m, []).standing() for m in models)
    assert 1 - wary.threshold < 0.8 * (1 - earned.threshold)


def test_muddled_folders_cost_only_themselves():
    chance, with_a_mess, without = random.Random(2), 0, 0
    for _ in range(8):
        tidy = model_with(cases(300, chance))
        messy = beside(tidy, muddled(100, "Italy", "Birthday"))
        arrivals = [each for each, *_ in cases(200, chance)]
        with_a_mess, without = with_a_mess + moves(messy, arrivals), without + moves(tidy, arrivals)
        assert moves(messy, [ranking(0.9, "Italy")]) == 0
    assert with_a_mess >= 0.85 * without > 400


@pytest.mark.parametrize(("statements", "moved"), [(3, 0), (30, 1)])
def test_a_clean_record_earns_a_folder_its_autonomy_amid_a_mess(statements, moved):
    clean = model_with([(ranking(0.6, "Bank"), True)] * statements)
    assert moves(beside(clean, muddled(300, *"abcdef")), [ranking(0.6, "Bank")]) == moved


@pytest.mark.parametrize(("others", "moved"), [(True, 1), (False, 0)])
def test_a_folder_with_no_record_borrows_from_the_rest(others, moved):
    model = model_with((ranking(0.6, f"f{n % 10}"), others or n % 7 > 1) for n in range(300))
    assert moves(model, [ranking(0.6, "new")]) == moved


def test_status_and_init_name_the_folders_that_cannot_be_told_apart():
    model = beside(EASY, muddled(60, "Italy", "Birthday"))
    (note,) = Gate(GateSettings(), model, []).standing().notes
    assert note.startswith("Cannot tell Birthday and Italy apart")
    assert "Merge them" in note
    assert note in summary_line(GateSettings(), model)


def test_one_folder_proves_nothing():
    model = Model(out_of_fold=EASY.out_of_fold, categories=("a",))
    assert not Gate(GateSettings(), model, []).standing().proven
    assert "%" not in summary_line(GateSettings(), model)


@pytest.mark.parametrize(
    ("signals", "reason"), [({"marks": 0.2}, "lacks what sets"), ({"examples": 0}, "only the name")]
)
def test_a_twins_paper_and_a_match_by_name_alone_are_held(signals, reason):
    clear = ranking(0.8)
    arrival = clear._replace(signals=clear.signals._replace(**signals))
    (verdict,) = Gate(GateSettings(), EASY, []).judge([arrival])
    assert not verdict.move
    assert reason in verdict.reason


def test_a_paper_that_fits_several_folders_is_not_called_a_stranger():
    split = Ranking([("a", 0.35), ("b", 0.33), ("c", 0.3)], Signals(0.35, 0.33, 0.35, 20))
    (verdict,) = Gate(GateSettings(), EASY, []).judge([split])
    assert not verdict.move
    assert verdict.reason == "it is about as much like the documents in b as those in a"


def test_a_backlog_that_is_mostly_near_the_cut_keeps_the_budget_as_a_whole():
    gate = Gate(GateSettings(), model_with(cases(1500, random.Random(0), ease=12)), [])
    doubtful = [ranking(lead, "f0") for lead in np.linspace(0.1, 0.3, 500)]
    alone = [each for each in doubtful if gate.judge([each])[0].move]
    assert all(each.move for each in gate.judge(alone[:5]))
    risks = [1 - each.confidence for each in gate.judge(alone) if each.move]
    assert len(alone) / 2 > len(risks) > 5
    assert sum(risks) <= 0.02 * len(risks) + 1
    assert all(each.move for each in gate.judge(alone + [ranking(0.8, "f0")] * 2000))


def test_few_of_a_burst_of_a_new_kind_are_risked():
    usual, new = ranking(0.8), ranking(0.8, similarity=0.62)
    assert moves(EASY, [usual] * 40) == 40
    assert moves(EASY, [usual] * 36 + [new] * 4) == 40
    assert moves(EASY, [usual] * 5 + [new] * 35) == 5 + 2


def test_a_burst_that_comes_one_by_one_stops_until_the_user_answers():
    new = ranking(0.8, similarity=0.62)
    unanswered = [each._replace(stored_signals=new.signals) for each in outcomes(*["stood"] * 5)]
    answer = outcomes("followed")[0]._replace(judged_at=9)
    assert moves(EASY, [new], unanswered[:2]) == 1
    assert moves(EASY, [new], unanswered) == 0
    assert moves(EASY, [new], [*unanswered, answer]) == 1


def test_outcomes_that_an_earlier_release_stored_still_count():
    old = [each._replace(stored_signals=(0.9, 0.1, 0.8, 20)) for each in outcomes(*["stood"] * 300)]
    assert Gate(GateSettings(), model_with([]), old).standing().proven


def test_a_suggestion_by_name_alone_does_not_hide_the_items_prediction():
    model = model_with(cases(200, random.Random(1)))
    by_name = [
        Outcome(each.item, "f0", Signals(best=0.1), 0, False, True, 0, 0)
        for each in model.out_of_fold
    ]
    verdicts = [
        Gate(GateSettings(), model, history).judge([ranking(0.3)]) for history in ([], by_name)
    ]
    assert verdicts[0] == verdicts[1]
