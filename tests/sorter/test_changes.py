"""What each change to an item means for its state, for its decision and for the model."""

import pytest

from sorterd.documents import Document, Reading
from sorterd.journal.tables.decisions import Decision
from sorterd.sorter.changes import Changes
from sorterd.stores.base import Content, Entry
from tests.sorter.scan.test_recognition import known


@pytest.fixture
def change(journal):
    """Commit one change to an item that was decided for A, and return the item and the verdict."""

    def changed(place, state, how, target, content=None):
        item = known(journal, place, state)
        journal.readings.save({item.digest: Reading(Document("some text"))})
        journal.items.mark_ranked([item.id], 0)
        journal.decisions.save([Decision(item.id, 0, "model", "A", 1, 1, "", [], (), ())])
        item, changes = journal.items.at(*item.place), Changes(journal)
        if target is None:
            how(changes, item)
        else:
            folder, key = target.split("/")
            category = None if folder == "inbox" else folder
            how(changes, item, Entry(folder, key, "", ""), category, content)
        with journal.transaction():
            changes.commit()
        return journal.items.get([item.id])[item.id], journal.decisions.get([item.id])[
            item.id
        ].right

    return changed


@pytest.mark.parametrize(
    ("place", "state", "target", "new_state", "right", "model_changes"),
    [
        ("inbox/x", "arrival", "A/x", "label", True, True),
        ("inbox/x", "arrival", "B/x", "label", False, True),
        ("inbox/x", "kept", "inbox/y", "kept", None, False),
        ("A/x", "guess", "A/x", "label", True, True),
        ("A/x", "guess", "B/x", "label", False, True),
        ("A/x", "guess", "inbox/x", "kept", False, False),
        ("A/x", "label", "B/x", "label", False, True),
    ],
)
def test_a_move_by_the_user(change, place, state, target, new_state, right, model_changes):
    item, verdict = change(place, state, Changes.moved_by_user, target)
    assert (item.state, verdict, item.label_revision > 0) == (new_state, right, model_changes)


def test_a_move_by_sorterd_judges_nothing_and_teaches_nothing(change, journal):
    item, verdict = change("inbox/x", "arrival", Changes.filed_by_sorterd, "A/x")
    assert (item.state, verdict, journal.facts.revision()) == ("guess", None, 0)


def test_an_edited_label_is_extracted_and_learned_again_and_its_old_text_goes(change, journal):
    item, _ = change("A/x", "label", Changes.follow, "A/x", Content(b"edited", b"", 0))
    assert (item.needs_extraction, item.label_revision) == (True, 1)
    assert not journal.readings.known([b"text"])


@pytest.mark.parametrize(("target", "ranked_revision"), [("inbox/x", 0), ("inbox/y", -1)])
def test_a_held_item_is_ranked_again_under_a_new_name(change, target, ranked_revision):
    item, _ = change("inbox/x", "arrival", Changes.follow, target)
    assert item.ranked_revision == ranked_revision


def test_a_deleted_label_is_forgotten_and_puts_no_guess_in_doubt(change, journal):
    item, verdict = change("A/x", "label", Changes.gone, None)
    assert (bool(item.gone_at), item.label_revision, verdict) == (True, 1, None)
    assert not journal.readings.known([b"text"])
    assert not journal.guesses.in_doubt()
