import pytest

from sorterd.stores.mail.delivery_headers import delivered_to_junk, received_at

MICROSOFT = b"X-Microsoft-Antispam-Mailbox-Delivery:"


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        (b"X-Spam-Flag: YES\n\n", True),
        (b"To: me\r\nX-Spam: Yes\r\n\r\n", True),
        (b"X-Spam-Status: Yes, score=7.1", True),
        (b"X-Spam-Status: No, score=0.1 tests=YES\n\n", None),
        (b"To: me\r\n\r\nX-Spam-Flag: YES\r\n", None),
        (MICROSOFT + b"\r\n\tucf:0; jmr:1;\r\n dest:J;\r\n\r\n", True),
        (MICROSOFT + b" ucf:0;dest:I;\n\n", False),
        (MICROSOFT + b" ucf:1;dest:C;\n\n", None),
        (MICROSOFT + b" ucf:1;\nSubject: dest:J\n\n", None),
    ],
)
def test_only_a_filters_own_header_is_a_verdict(message, verdict):
    assert delivered_to_junk(message) is verdict


@pytest.mark.parametrize(
    ("message", "date"),
    [
        (b"Received: by a; id 1;\r\n Thu, 1 Jan 1970 02:00:00 +0100 (CET)\r\nReceived: b; x", 3600),
        (b"Received: by a\nDate: Thu, 1 Jan 1970 02:00:00 +0100\n\n", None),
        (b"Received: by a; \xff\n\n", None),
        (b"Received: by a; 1 Jan 99999999999 02:00:00 +0100\n\n", None),
        (b"To: me\n\nReceived: by a; Thu, 1 Jan 1970 02:00:00 +0100\n", None),
    ],
)
def test_the_first_received_header_gives_the_date(message, date):
    assert received_at(message) == date
