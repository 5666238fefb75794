import html
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorterd.corpora.base import CorpusError
from sorterd.corpora.reuters import parse_stories, read_reuters
from sorterd.errors import UsageError

TEXT = st.text('ab <>&/"\n;#é', max_size=30).map(str.strip)
TOPICS = st.lists(st.text("abc-", min_size=1, max_size=4), max_size=3, unique=True)
PATH = Path("reut2-000.sgm")


def story(number, topics=("earn",), title="T", body="B", split="TRAIN", indexed="YES"):
    body = body and f"<BODY>{html.escape(body)}\n&#3;</BODY>"
    return (
        f'<REUTERS TOPICS="{indexed}" LEWISSPLIT="{split}" OLDID="7" NEWID="{number}">\n'
        f"<DATE> 2-MAR-1987  10:00:00.50</DATE>\n"
        f"<TOPICS>{''.join(f'<D>{topic}</D>' for topic in topics)}</TOPICS>\n"
        f"<PLACES><D>peru</D></PLACES>\n<TEXT>&#2;\n<TITLE>{html.escape(title)}</TITLE>\n"
        f"{body}</TEXT>\n</REUTERS>\n"
    )


def sgml(*stories):
    return '<!DOCTYPE lewis SYSTEM "lewis.dtd">\n' + "".join(stories)


@given(st.lists(st.tuples(TOPICS, TEXT, TEXT), min_size=1, max_size=4))
def test_what_is_written_is_read_back(contents):
    stories = list(parse_stories(sgml(*(story(1, *content) for content in contents)), PATH))
    assert [(list(s.topics), s.title, s.body) for s in stories] == contents
    assert stories[0].date == 541677600


@given(st.integers(0, len(sgml(story(1), story(2)))))
def test_a_file_cut_inside_a_story_is_refused_by_name(length):
    cut = sgml(story(1), story(2))[:length]
    if not cut.strip().endswith("</REUTERS>"):
        with pytest.raises(CorpusError, match=PATH.name):
            list(parse_stories(cut, PATH))


@given(st.lists(st.sampled_from([*story(1).split("\n"), "</REUTERS>", "<", "&#99999999999;"])))
def test_scrambled_markup_gives_whole_stories_or_a_corpus_error(lines):
    text = "\n".join(lines)
    try:
        stories = list(parse_stories(text, PATH))
    except CorpusError:
        return
    assert len(stories) == text.count("<REUTERS")


def test_a_file_cut_between_stories_is_refused_by_name(tmp_path):
    (tmp_path / "reut2-000.sgm").write_text(sgml(story(1), story(2)))
    (tmp_path / "reut2-001.sgm").write_text(sgml(story(1001)))
    with pytest.raises(CorpusError, match=r"reut2-000.sgm is cut short at story 2"):
        read_reuters(tmp_path, "all")


def test_the_last_file_cut_between_stories_is_refused_by_name(tmp_path):
    for file in range(22):
        numbers = [1000 * file + 1, 1000 * file + (1000 if file < 21 else 577)]
        (tmp_path / f"reut2-{file:03}.sgm").write_text(sgml(*map(story, numbers)))
    with pytest.raises(CorpusError, match=r"reut2-021.sgm is cut short at story 21577"):
        read_reuters(tmp_path, "all")


def test_a_file_of_training_stories_alone_says_how_it_can_be_read(tmp_path):
    (tmp_path / PATH).write_text(sgml(story(1)))
    with pytest.raises(UsageError, match="--stories all"):
        read_reuters(tmp_path / PATH, "ninety")


@pytest.mark.parametrize(
    ("selection", "expected"),
    [("all", [1, 2, 3, 5, 6]), ("survey", [1, 3]), ("ninety", [1, 2])],
)
def test_each_selection_keeps_its_stories(tmp_path, selection, expected):
    stories = [
        story(1),
        story(2, body="", split="TEST"),
        story(3, ["only-trained"]),
        story(4, []),
        story(5, split="NOT-USED"),
        story(6, indexed="NO"),
    ]
    (tmp_path / PATH).write_text(sgml(*stories), newline="\r\n")
    entries = read_reuters(tmp_path, selection)
    assert [entry.source for entry in entries] == [f"story {number}" for number in expected]
    assert entries[0].document.subject == ("" if selection == "survey" else "T")


def test_the_real_corpus_has_the_known_ninety_category_split(corpora):
    entries = read_reuters(corpora / "reuters21578", "ninety")
    assert Counter(entry.part for entry in entries) == {"train": 7770, "test": 3019}
    assert len({label for entry in entries for label in entry.document.labels}) == 90
