import mailbox

import pytest

from sorterd.corpora.base import CorpusError
from sorterd.evaluation.sources import read_corpus
from sorterd.extract.settings import ReadSettings
from tests.evaluation.corpus import write_folders


def read(root, form="folders"):
    return read_corpus(root, form, "ninety", ReadSettings())


def test_a_folder_is_a_category_and_a_loose_or_hidden_file_is_none(tmp_path):
    write_folders(tmp_path / "home", ["Bills"], 1)
    write_folders(tmp_path / ".git", ["Music"], 1)
    (tmp_path / "manifest.json").write_text("{}")
    [(source, document, part)] = read(tmp_path)
    assert (source, document.labels, part) == ("home/Bills/0.txt", ("home/Bills",), None)


def test_train_and_test_folders_are_the_given_split(tmp_path):
    for half in ("news-train", "news-test"):
        write_folders(tmp_path / half, ["Bills"], 1)
    found = [(entry.part, entry.document.labels) for entry in read(tmp_path)]
    assert found == [("train", ("Bills",)), ("test", ("Bills",))]


def test_two_categories_that_happen_to_have_those_names_are_no_split(tmp_path):
    for name in ("Training", "Test"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text("Some words")
    assert [entry.document.labels for entry in read(tmp_path)] == [("Test",), ("Training",)]


def test_a_maildir_is_read_as_the_daemon_reads_it(tmp_path):
    root = mailbox.Maildir(tmp_path / "mail")
    for box in (root, root.add_folder("Bank"), root.add_folder("Trash")):
        box.add("From: a@example.org\nSubject: Loan\n\nYour balance\n")
    [(_, document, _)] = read(tmp_path / "mail")
    assert (document.labels, document.subject, document.name) == (("Bank",), "Loan", "")


@pytest.mark.parametrize("form", ["folders", "reuters", "newsgroups", "ohsumed"])
def test_an_empty_folder_is_refused_by_name(tmp_path, form):
    with pytest.raises(CorpusError, match=tmp_path.name):
        read(tmp_path, form)
