from tests.stores.conftest import (  # noqa: F401
    account,
    dovecot,
    mailbox,
    maildir,
    old_dovecot,
    place_of,
    served,
)
from tests.stores.imap.conftest import no_wait, wired  # noqa: F401
