import pytest

from sorterd.corpora.base import CorpusError
from sorterd.corpora.newsgroups import read_newsgroups

ARTICLE = """\
Xref: host sci.med:1
Newsgroups: sci.med
Path: host!sci.med
Followup-To: sci.med
From: Someone@Example.org (Some One)
Subject: Sore
 knees
Date: Thu, 1 Apr 1993 00:00:00 GMT

> Newsgroups: sci.med
Café stairs hurt.
"""


def article(root, text, newline=None):
    (root / "sci.med").mkdir()
    (root / "sci.med/1").write_text(text, "latin-1", newline=newline)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_label_names_the_group(tmp_path, newline):
    article(tmp_path, ARTICLE, newline)
    [(_, document, _)] = read_newsgroups(tmp_path)
    assert repr(document).count("sci.med") == 1
    assert (document.text, document.subject) == ("Café stairs hurt.\n", "Sore knees")
    assert (document.sender, document.date) == ("someone@example.org", 733622400)


@pytest.mark.parametrize("text", ["", "A news story\n\nwith no headers", ARTICLE[:120]])
def test_a_wrong_or_cut_file_is_refused_by_name(tmp_path, text):
    article(tmp_path, text)
    with pytest.raises(CorpusError, match=r"sci\.med/1"):
        read_newsgroups(tmp_path)
