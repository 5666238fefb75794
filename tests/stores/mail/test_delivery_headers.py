import pytest

from sorterd.stores.mail.spam import delivered_to_junk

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
