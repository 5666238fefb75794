import pytest

from sorterd.documents import Document, Trouble
from sorterd.extract.settings import MAX_PARTS
from tests.extract.samples import docx, message, pdf, picture, read, saved

LETTER = """\
From: "boss@example.net" =?utf-8?q?J=C3=B6rg?= <Joerg@Example.org>
To: "Lee, Ann" <ann@example.org>,
 bob@example.org
CC: ann@example.org, cy@example.org (Cy)
Subject: =?iso-8859-1?q?Geb=FChren?=
Date: Fri, 1 Mar 2024 13:00:00 +0100
List-ID: Tenants <Tenants.example.org>
Message-ID: <3@x>
References: <1@x> <2@x>

Die Gebühren für März sind fällig.
Schöne Grüße
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("start", ["", "\n", "From a@b Fri Mar  1 13:00:00 2024\n"])
def test_a_message_gives_its_fields_however_it_was_saved(start, encoding, line_end):
    assert read((start + LETTER).replace("\n", line_end).encode(encoding)).document == Document(
        text="Die Gebühren für März sind fällig.\nSchöne Grüße\nJörg",
        subject="Gebühren",
        sender="joerg@example.org",
        recipients=("ann@example.org", "bob@example.org", "cy@example.org"),
        mailing_list="tenants.example.org",
        thread="1@x",
        kind="mail",
        date=1709294400,
    )


def test_a_typed_memo_is_not_taken_for_mail():
    memo = "From: the landlord\nRent: 900\n\nPlease pay."
    assert read(memo.encode()).document == Document(memo)


@pytest.mark.parametrize("date", ["soon", "1 Jan 99999 00:00 +0000", "1 Jan 1901 00:00 +0000"])
def test_an_impossible_date_is_none(date):
    assert read(f"From: a@b\nDate: {date}\n\nhi".encode()).document == Document(
        "hi", sender="a@b", kind="mail"
    )


def test_the_declared_character_set_is_used():
    data = b"From: a@b\nContent-Type: text/plain; charset=ISO-8859-2\n\n" + "żółć".encode("l2")
    assert read(data).document.text == "żółć"


def test_only_the_fullest_alternative_is_read():
    mail = message("See HTML.")
    mail.add_alternative("<p>Your parcel <b>has</b> been sent</p>", subtype="html")
    assert read(bytes(mail)).document.text == "Your parcel has been sent"


def test_attachments_and_forwarded_messages_give_their_names_and_text():
    mail = message("Both.", attachments={"Gebühr.pdf": pdf("water bill")})
    mail.add_attachment(message("inner", "Lease", {"terms.docx": docx("deposit")}))
    assert read(bytes(mail)).document.text.splitlines() == [
        *("Both.", "Gebühr.pdf", "water bill"),
        *("Lease", "a@example.org", "inner", "terms.docx", "deposit"),
    ]


def test_a_locked_attachment_leaves_the_rest_readable():
    reading = read(bytes(message("Payslip", attachments={"a.pdf": pdf("x", password=b"1")})))
    assert (reading.document.text, reading.trouble) == ("Payslip\na.pdf", None)
    assert "password" in reading.note


@pytest.mark.parametrize(
    ("media_type", "body", "scheme"),
    [
        ("application/pkcs7-mime; smime-type=enveloped-data", "secret", "S/MIME"),
        ("multipart/encrypted; boundary=b", "--b\n\nsecret\n--b--", "PGP"),
    ],
)
def test_an_encrypted_message_is_judged_on_its_headers(media_type, body, scheme):
    reading = read(f"From: a@b\nSubject: Results\nContent-Type: {media_type}\n\n{body}".encode())
    assert (reading.document.subject, reading.document.text) == ("Results", "")
    assert f"encrypted ({scheme})" in reading.note


def test_a_message_that_is_only_signed_is_read():
    from asn1crypto.cms import ContentInfo

    inner = {"content_type": "data", "content": b"Content-Type: text/plain\n\nthe contract"}
    signed = {"version": 1, "digest_algorithms": [], "signer_infos": []}
    wrapping = {"content_type": "signed_data", "content": {**signed, "encap_content_info": inner}}
    mail = message()
    mail.set_content(ContentInfo(wrapping).dump(), "application", "pkcs7-mime")
    assert read(bytes(mail)).document.text == "the contract"


def test_without_tesseract_only_a_message_that_is_just_a_scan_is_held(monkeypatch):
    monkeypatch.setenv("PATH", "")
    scan = saved(picture("invoice"))
    assert (
        read(bytes(message("Scanned.", attachments={"a.png": scan}))).trouble is Trouble.NEEDS_OCR
    )
    letter = read(bytes(message("word " * 60, attachments={"a.png": scan})))
    assert letter.trouble is None
    assert "tesseract" in letter.note
    with_logo = message("Hi")
    with_logo.add_related(scan, "image", "png", cid="<logo>", disposition="inline")
    assert read(bytes(with_logo)).note == ""


@pytest.mark.parametrize("separator", [b"From -\n", b"From a@b Fri Mar  1 13:00:00 2024\n"])
def test_an_mbox_is_one_document(separator):
    mails = [message("one\n\nFrom here on\nNote: two", "First"), message("three", "Second")]
    document = read(b"\n".join(separator + bytes(mail) for mail in mails)).document
    assert (document.kind, document.subject) == ("mbox", "First")
    assert document.text == "one\n\nFrom here on\nNote: two\nSecond\na@example.org\nthree"


def test_a_body_whose_boundary_is_missing_is_still_read():
    data = b"From: a@b\nContent-Type: multipart/mixed; boundary=gone\n\nthe words"
    assert read(data).document.text == "the words"


@pytest.mark.parametrize("depth", [60, 5000])
@pytest.mark.parametrize(
    "layer",
    [
        "Content-Type: multipart/mixed; boundary={0}x\n\n--{0}x\n",
        "Content-Type: message/rfc822\n\n",
    ],
)
def test_nesting_past_the_limit_is_refused(layer, depth):
    layers = "".join(layer.format(level) for level in range(depth))
    ends = "".join(f"\n--{level}x--" for level in reversed(range(depth)))
    reading = read(f"From: a@b\n{layers}\ndeep{ends}".encode())
    assert reading.trouble is Trouble.UNREADABLE
    assert "nested more than 50 deep" in reading.note


def test_parts_past_the_limit_are_passed_over():
    head = b"From: a@b\nContent-Type: multipart/mixed; boundary=b\n\n"
    reading = read(head + b"--b\n\nword\n" * 2 * MAX_PARTS + b"--b--")
    assert reading.document.text.count("word") == MAX_PARTS - 1
    assert "1,000 parts" in reading.note


@pytest.mark.parametrize("label", ["", "Content-Type: text/plain; charset=us-ascii\n"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Die Gebühren für März sind fällig.", "utf-8"),
        ("Die Gebühren für März sind fällig.", "utf-8-sig"),
        ("Die Gebühren für März sind fällig.", "latin-1"),
        ("Zażółć gęślą jaźń, proszę zapłacić rachunek za światło.", "iso-8859-2"),
        ("Счёт за электричество нужно оплатить до конца месяца.", "koi8-r"),
        ("Счёт за электричество нужно оплатить до конца месяца.", "cp866"),
    ],
)
def test_a_body_with_no_true_character_set_is_detected(label, text, encoding):
    assert read(f"From: a@b\n{label}\n".encode() + text.encode(encoding)).document.text == text
