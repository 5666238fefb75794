"""Archives in any language, with no setting."""

import random
import unicodedata

import pytest

from sorterd.model import storage
from tests.cli.in_process import run
from tests.end_to_end.mailboxes import lines
from tests.home import Home

SENTENCES = {
    "Rechnungen": [
        "Wir schicken Ihnen die Rechnung für den Strom im März.",
        "Bitte überweisen Sie den fälligen Betrag auf unser Konto.",
        "Die Gebühren für Ihren Zähler werden jährlich abgebucht.",
    ],
    "Küche": [
        "Die Zwiebeln schälen und mit dem Gemüse in der Pfanne dünsten.",
        "Den Käse über die Nudeln reiben und im Ofen backen.",
        "Die Äpfel würfeln und mit Zucker süßen.",
    ],
    "Voyages": [
        "Votre vol décolle de l'aéroport à midi.",
        "La réservation de l'hôtel comprend le petit déjeuner.",
        "Présentez votre passeport et vos bagages à l'embarquement.",
    ],
    "Врач": [
        "Врач назначил лекарство от головной боли.",
        "Результаты анализа крови будут готовы в поликлинике.",
        "Пациенту нужно измерять давление каждое утро.",
    ],
    "学校": [
        "来週の授業で数学の試験があります。",
        "先生が生徒に宿題を出しました。",
        "新学期の教科書を配ります。",
    ],
    "银行": ["请查看您的银行账户余额。", "贷款利率从下个月开始调整。", "信用卡账单已经寄出。"],
}


def text_for(folder, number):
    return "\n".join(random.Random(number).choices(SENTENCES[folder], k=5)) + f"\n{number}\n"


def archive_of(root, folders):
    home = Home(root, ())
    for folder in folders:
        (home.archive / folder).mkdir()
        for number in range(100, 106):
            (home.archive / folder / f"{number}.txt").write_text(text_for(folder, number))
    return home


def ranking(home, data, name="letter.txt"):
    (home.root / name).write_bytes(data)
    return lines("classify", home.root / name)[0]["ranking"]


def test_a_mixed_archive_is_learned_and_filed_into(tmp_path):
    home = archive_of(tmp_path, SENTENCES)
    run(*home.init_words())
    for number, folder in enumerate(SENTENCES):
        home.drop(f"{number}.txt", text=" ".join(SENTENCES[folder]))
    assert [line["destination"] for line in lines("sort")] == [
        f"{home.archive}/{folder}/{number}.txt" for number, folder in enumerate(SENTENCES)
    ]


@pytest.mark.parametrize(("pairs", "language"), [((), "german"), (["language=none"], "none")])
def test_the_language_is_chosen_at_training_unless_it_is_set(pairs, language, tmp_path):
    home = archive_of(tmp_path, ["Rechnungen", "Küche", "Voyages"])
    run(*home.init_words("classifier=knn", *pairs))  # It goes by the stems alone.
    assert storage.load(home.profile.state.model).vocabulary.language == language
    best = ranking(home, b"Rechnungen Konten Betrages")[0]
    assert (best["category"] == "Rechnungen" and best["score"] > 0.1) == (language == "german")


def test_the_language_is_that_of_the_whole_archive_and_not_of_its_first_folder(tmp_path):
    home = Home(tmp_path, ())
    for name, folder, count in (("A", "Voyages", 260), ("B", "Küche", 500)):
        (home.archive / name).mkdir()
        for number in range(count):
            (home.archive / name / f"{number}.txt").write_text(text_for(folder, number))
    run(*home.init_words())
    assert storage.load(home.profile.state.model).vocabulary.language == "german"


def test_however_a_text_was_saved_its_ranking_is_the_same(tmp_path):
    home = archive_of(tmp_path, SENTENCES)
    run(*home.init_words())
    legacy = {"Küche": "cp1252", "Voyages": "mac_roman", "Врач": "cp1251", "学校": "shift_jis"}
    for folder, code_page in (legacy | {"银行": "gb18030"}).items():
        text = "\n".join(SENTENCES[folder] * 2)
        forms = {name: text.encode(name) for name in ("utf-8-sig", "utf-16", code_page)} | {
            "crlf": text.replace("\n", "\r\n").encode(),
            "nfd": unicodedata.normalize("NFD", text).encode(),
            "hyphens": text.replace("Zwie", "Zwie-\n").replace("Pfan", "Pfan\xad").encode(),
        }
        clean = ranking(home, text.encode())
        assert clean[0]["category"] == folder
        for form, data in forms.items():
            assert ranking(home, data) == clean, (folder, form)
    composed, decomposed = (unicodedata.normalize(form, "Gemüse.zip") for form in ("NFC", "NFD"))
    assert ranking(home, bytes(64), decomposed) == ranking(home, bytes(64), composed)
    assert ranking(home, bytes(64), decomposed)[0]["category"] == "Küche"
