from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorterd.corpora.base import CorpusError
from sorterd.corpora.ohsumed import parse_records, read_ohsumed

SENTENCE = st.lists(st.text(".IW/*1", min_size=1, max_size=3), max_size=3).map(
    lambda tokens: " ".join(["Word", *tokens]) + "."
)
HEADINGS = st.lists(st.sampled_from(["Rats", "Blood Pressure", "Tomography, X-Ray"]), min_size=1)
PATH = Path("ohsumed.91")


def record(number, headings=("Kidney",), title="A title.", abstract="An abstract.", tail="/*PA/SU"):
    terms = "; ".join(heading + tail for heading in headings)
    return (
        f".I {number}\n.U\n9100{number}\n.S\nA Journal 9101; 1(1):1\n.M\n{terms}.\n.T\n{title}\n"
        ".P\nJOURNAL ARTICLE.\n" + (f".W\n{abstract}\n" if abstract else "") + ".A\nName A.\n"
    )


@given(
    st.lists(
        st.tuples(
            HEADINGS, SENTENCE, SENTENCE | st.just(""), st.sampled_from(["", "/*", "/AN/*BL"])
        ),
        min_size=1,
        max_size=3,
    )
)
def test_what_is_written_is_read_back(contents):
    entries = parse_records("".join(record(1, *content) for content in contents), PATH)
    assert [(e.document.labels, e.document.subject, e.document.text) for e in entries] == [
        (tuple(dict.fromkeys(headings)), title, abstract)
        for headings, title, abstract, _ in contents
    ]


@given(st.integers(len(" 2\n."), record(2).index("A title.") + len("A title")))
def test_a_record_cut_before_the_end_of_its_title_is_refused_by_name(length):
    with pytest.raises(CorpusError, match=r"ohsumed\.91 is cut short"):
        list(parse_records(record(1) + record(2)[:length], PATH))


@given(st.lists(st.sampled_from([*record(1).split("\n"), ".I", ".X"])))
def test_scrambled_lines_give_whole_records_or_a_corpus_error(lines):
    try:
        entries = list(parse_records("\n".join([".I 1", *lines]), PATH))
    except CorpusError:
        return
    assert len(entries) <= lines.count(".T")
    assert all(entry.document.labels and all(entry.document.labels) for entry in entries)


@pytest.mark.parametrize(
    "text", ["", "Dear reader\n", record(1).partition("stract")[0], record(1) + record(2)[5:]]
)
def test_other_text_and_damaged_records_are_refused_by_name(text):
    with pytest.raises(CorpusError, match=PATH.name):
        list(parse_records(text, PATH))


def test_record_files_are_read_with_any_line_ends(tmp_path):
    (tmp_path / "ohsumed.87").write_text(record(1), newline="\r\n")
    (tmp_path / "ohsumed.88").write_text(record(2).rstrip())
    (tmp_path / "README").write_text("About these files")
    assert [entry.source for entry in read_ohsumed(tmp_path)] == ["record 91001", "record 91002"]


@pytest.fixture
def folders(tmp_path):
    for name in ("training/C01/7", "training/C02/7", "test/C01/8"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("Title.\n Abstract.\n")
    return tmp_path


def test_one_name_in_several_folders_is_one_document(folders):
    found = [(entry.part, entry.document.labels) for entry in read_ohsumed(folders)]
    assert found == [("train", ("C01", "C02")), ("test", ("C01",))]


@pytest.mark.parametrize(("name", "text"), [("training/C02/7", "Title.\n Abs"), ("test/C01/8", "")])
def test_a_cut_file_is_refused_by_name(folders, name, text):
    (folders / name).write_text(text)
    with pytest.raises(CorpusError, match=name):
        read_ohsumed(folders)
