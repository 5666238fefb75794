import random

from msgspec.structs import replace

from sorterd.model.gate.settings import GateSettings
from sorterd.model.inspection.backtest import SimulatedUser, backtest, replay
from sorterd.model.model import Model
from sorterd.model.settings import ModelSettings
from tests.model.topics import about, archive

SETTINGS = ModelSettings(language="english", dimensions=8)


def test_a_late_change_of_habit_shows_as_misfiles_and_a_confused_pair():
    chance = random.Random(0)
    documents = {}
    for key in chance.sample(range(200), 200):
        topic = chance.choice(["tax", "car"])
        label = "van" if topic == "car" and key >= 175 else topic
        documents[key] = replace(about(topic, key), date=key * 3600.0, labels=(label,))
    vans = sum(each.labels == ("van",) for each in documents.values())
    figures = backtest(SETTINGS, GateSettings(), documents, budgets=[0, 0.02])
    assert (figures["archive"], figures["arrivals"], figures["order"]) == (100, 100, "date")
    assert figures["first_choice"] == (100 - vans) / 100
    (pair,) = figures["confused"]
    assert (pair["category"], pair["taken_for"], pair["count"]) == ("van", "car", vans)
    assert pair["misfiled"] == figures["misfiled"] > 0
    assert [row["moved"] for row in figures["budgets"]] == [0, figures["moved"]]
    assert sum(row["arrivals"] for row in figures["folders"]) == 100


def test_only_what_the_user_would_file_is_learned(monkeypatch):
    learned, learn = [], Model.learn
    monkeypatch.setattr(Model, "learn", lambda m, new: learned.extend(new) or learn(m, new))
    arriving = archive(start=100, tax=10, pet=3)
    arrivals = list(
        replay(SETTINGS, [GateSettings()], archive(tax=9, car=9), arriving, SimulatedUser())
    )
    assert learned == [each.item for each in arrivals if not each.verdicts[0].move]
    assert {110, 111, 112} <= set(learned) < set(arriving)
