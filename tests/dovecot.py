"""A real Dovecot on loopback, with its own config and mail. Any user name logs in."""

import grp
import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from imapclient import IMAPClient

from tests.needs import program

PASSWORD = "correct-horse-battery"

_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
default_login_user = {login_user}
default_internal_user = {internal_user}
default_internal_group = {internal_group}
first_valid_uid = 1
first_valid_gid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 100
mailbox_idle_check_interval = 1 secs
disable_plaintext_auth = no
auth_mechanisms = plain login xoauth2 oauthbearer
auth_failure_delay = 0
{tls}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={root}/home/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
{extra}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class MailServer:
    """What the test servers have in common. Use one in a `with`."""

    def __init__(self, name, password=PASSWORD):
        # Not below pytest's directory: that is closed to other users, and too long for sockets.
        self.root = Path(tempfile.mkdtemp(prefix=f"{name}-"))
        self.root.chmod(0o755)
        as_root = os.geteuid() == 0
        self.owner = pwd.getpwnam("nobody") if as_root else pwd.getpwuid(os.geteuid())
        self.port = free_port()
        self.password = password
        self.password_file = self.root / "password"
        self.password_file.write_text(password + "\n")
        self._users = (f"user{n}" for n in itertools.count())

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)

    def start(self):
        # Cyrus ends by signalling its whole process group, which may hold another test's server.
        self._process = subprocess.Popen(self._command, process_group=0)
        deadline = time.monotonic() + 30
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
                return
            except ConnectionRefusedError:
                time.sleep(0.02)
        self.stop()
        raise RuntimeError(f"the server did not start; see {self.root}")

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def new_user(self):
        return next(self._users)

    def url(self, user, port=None):
        return f"imap://{user}@127.0.0.1:{port or self.port}"

    def client(self, user):
        client = IMAPClient("127.0.0.1", self.port, ssl=False, timeout=30)
        client.normalise_times = False
        client.plain_login(user, self.password)
        return client

    def hand_over(self, path):
        """Make files that a test wrote belong to the user that the server reads mail as."""
        for each in (path, *path.rglob("*")):
            os.chown(each, self.owner.pw_uid, self.owner.pw_gid)


class Dovecot(MailServer):
    """`extra` is added to the config. With `tls`, `certificate` is its own CA."""

    def __init__(self, extra="", tls=False, password=PASSWORD):
        dovecot = program("dovecot")
        super().__init__("dovecot", password)
        self._command = [dovecot, "-F", "-c", self.root / "dovecot.conf"]
        as_root = os.geteuid() == 0
        self.tls_port = free_port() if tls else 0
        self.certificate = self.root / "certificate.pem"
        (self.root / "home").mkdir()
        self.hand_over(self.root / "home")
        (self.root / "dovecot.conf").write_text(
            _CONFIG.format(
                root=self.root,
                login_user="dovenull" if as_root else self.owner.pw_name,
                internal_user="dovecot" if as_root else self.owner.pw_name,
                internal_group="dovecot" if as_root else grp.getgrgid(os.getegid()).gr_name,
                uid=self.owner.pw_uid,
                gid=self.owner.pw_gid,
                password=password,
                port=self.port,
                tls_port=self.tls_port,
                tls=self._certify() if tls else "ssl = no",
                extra=extra,
            )
        )

    def maildir(self, user):
        return self.root / "home" / user / "Maildir"

    def renumber(self, user):
        """Give every folder a new UIDVALIDITY, as a restore from a backup does."""
        for pattern in ("dovecot-uidlist", "dovecot*.index*"):
            for file in self.maildir(user).rglob(pattern):
                file.unlink()

    def _certify(self):
        key = self.root / "key.pem"
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
            "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        )
        command = [program("openssl"), *request.split(), "-keyout", key, "-out", self.certificate]
        subprocess.run(command, check=True, capture_output=True)
        return f"ssl = yes\nssl_cert = <{self.certificate}\nssl_key = <{key}"
