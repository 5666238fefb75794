import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorterd.stores.mail.names import from_utf7, keyword_for, to_utf7
from sorterd.stores.mail.topics import Topics
from sorterd.stores.settings import StoreSettings


def test_utf7_matches_the_example_in_rfc_3501():
    assert to_utf7("~peter/mail/台北/日本語") == "~peter/mail/&U,BTFw-/&ZeVnLIqe-"


@given(st.text())
def test_any_name_survives_utf7(name):
    assert from_utf7(to_utf7(name)) == name


@pytest.mark.parametrize("spelling", ["R&D", "Q&A-list", "Büro", "&", "\udcff"])
def test_a_name_written_plainly_is_not_mistaken_for_utf7(spelling):
    assert from_utf7(spelling) is None


@given(st.text(min_size=1, max_size=80))
def test_any_category_gives_a_valid_keyword(path):
    keyword = keyword_for(path)
    assert re.fullmatch(r"[!-~]{1,50}", keyword)
    assert not set(keyword) & set('(){%*"\\]')
    assert not keyword.startswith("$")


def test_long_categories_keep_distinct_keywords():
    assert keyword_for("x" * 60 + "a") != keyword_for("x" * 60 + "b")


def topics_among(*paths):
    topics = Topics(StoreSettings(archive="/a", inboxes=("/i",)), paths)
    return [path for path in paths if path in topics]


def test_special_folders_are_known_in_any_case_language_or_account():
    special = ["SENT", "Entwu\u0308rfe", "INBOX/Trash", "work/Junk", "work/INBOX", "Archives/2020"]
    assert topics_among(*special, "Notes", "INBOX/Bills", "Course/Notes", "Sentinel") == [
        "INBOX/Bills",
        "Course/Notes",
        "Sentinel",
    ]


def test_tasks_is_a_topic_except_among_the_folders_of_exchange():
    assert topics_among("Tasks", "Calendar") == ["Tasks", "Calendar"]
    assert topics_among("Tasks", "Calendar", "Contacts", "Bills") == ["Bills"]
