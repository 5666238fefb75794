import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorterd.stores.mail.messages import mail_digest

PLAIN = b"Message-ID: <1@x>\nSubject: a long subject\nFrom: a@x\n\nBody\nSubject: quoted\n"


@pytest.mark.parametrize(
    "copy",
    [
        PLAIN.replace(b"\n", b"\r\n"),
        PLAIN.replace(b"\n\n", b"\nX-TUID: abc\nStatus: RO\nContent-Length: 5\n\n"),
        PLAIN.replace(b"long subject", b"long\n\tsubject"),
        PLAIN.replace(b"Message-ID", b"Message-Id"),
        b"From a@x Sun Sep 13 12:26:40 2020\nReceived: by x\n\tfor y\n" + PLAIN + b"\n",
    ],
)
def test_what_carriers_change_does_not_count(copy):
    assert mail_digest(copy) == mail_digest(PLAIN)


@pytest.mark.parametrize("part", [b"<1@x>", b"long", b"a@x", b"Body", b"quoted"])
def test_what_the_author_wrote_counts(part):
    assert mail_digest(PLAIN.replace(part, b"other")) != mail_digest(PLAIN)


def test_text_without_headers_counts_in_full():
    assert mail_digest(b"one thing\n\nend") != mail_digest(b"another\n\nend")


@given(st.lists(st.sampled_from([b"To: a", b" b", b"", b"text", b"X: \xff", b"From x"])))
def test_line_ends_never_matter(lines):
    assert mail_digest(b"\n".join(lines)) == mail_digest(b"\r\n".join(lines))
