"""Boot a real systemd in a container, and run sorterd under both of its units.

    sudo .venv/bin/python -m tests.safety.under_systemd

It needs systemd-nspawn (Debian's systemd-container) and a host whose cgroups allow it, so it is
not among the tests that must pass. The container shares /usr and this installation, read-only.
"""

import fcntl
import os
import select
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.dovecot import Dovecot
from tests.end_to_end.mailboxes import deliver, fill
from tests.home import TOPICS, text_about, until
from tests.stores.places import Account

CHECKOUT = Path(__file__).resolve().parents[2]
USER, UID, HOME = "owner", 1000, Path("/home/owner")
MAIL_USER = "mail-reader"
WORST_EXPOSURE = 2.5

_UIDS = {"root": 0, USER: UID, MAIL_USER: 1001, "dovecot": 101, "dovenull": 102, "nobody": 65534}
_ADMIT_ANYONE = "account required pam_permit.so\nsession required pam_permit.so\n"
_RUNTIME_FOLDER = "[Service]\nEnvironment=XDG_RUNTIME_DIR=/run/user/%i\n"
_CHECK_UNIT = f"""
[Unit]
Wants=dbus.service
After=dbus.service
SuccessAction=exit
FailureAction=exit

[Service]
Type=oneshot
WorkingDirectory={CHECKOUT}
ExecStart={sys.executable} -B -m {__spec__.name} inside
StandardOutput=append:/report
"""


def boot():
    with tempfile.TemporaryDirectory(prefix="sorterd-", dir="/var/tmp") as folder:
        root = Path(folder)
        root.chmod(0o755)
        for name in ("bin", "sbin", "lib", "lib64"):
            (root / name).symlink_to(f"usr/{name}")
        files = {
            "etc/os-release": Path("/etc/os-release").read_text(),
            "etc/machine-id": os.urandom(16).hex() + "\n",
            "etc/passwd": "".join(f"{n}:x:{i}:{i}::/home/{n}:/bin/sh\n" for n, i in _UIDS.items()),
            "etc/group": "".join(f"{name}:x:{number}:\n" for name, number in _UIDS.items()),
            "etc/hosts": "127.0.0.1 localhost\n",
            "etc/pam.d/systemd-user": _ADMIT_ANYONE,
            "etc/systemd/system/check.service": _CHECK_UNIT,
            "etc/systemd/system/user@.service.d/runtime.conf": _RUNTIME_FOLDER,
            "report": "",
        }
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        shared = {"/usr", str(CHECKOUT), sys.prefix, sys.base_prefix}
        for path in shared:
            (root / path.lstrip("/")).mkdir(parents=True, exist_ok=True)
        words = "systemd-nspawn --boot --register=no --keep-unit --private-network --console=pipe"
        options = [f"--directory={root}", *(f"--bind-ro={path}" for path in sorted(shared))]
        done = subprocess.run(
            [*words.split(), *options, "--", "--unit=check.service"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
        )
        report = (root / "report").read_text()
    print(report or f"systemd did not boot:\n{done.stdout}{done.stderr}", end="")
    sys.exit(0 if report.endswith("both units work\n") else 1)


def run(*words, as_user=False):
    owner = {"user": UID, "group": UID, "cwd": HOME} if as_user else {}
    environment = {"PATH": "/usr/bin", "HOME": str(HOME), "XDG_RUNTIME_DIR": f"/run/user/{UID}"}
    done = subprocess.run(words, capture_output=True, text=True, env=environment, **owner)
    assert done.returncode == 0, f"{words}: {done.stdout}{done.stderr}"
    return done.stdout.strip()


def sorterd(*words, as_user=True):
    return run(sys.executable, "-m", "sorterd", *words, as_user=as_user)


def write(path, text):
    run("mkdir", "-p", path.parent, as_user=True)
    path.write_text(text)
    os.chown(path, UID, UID)


def check(unit, units, as_user):
    def systemctl(*words):
        return run("systemctl", *["--user"] * as_user, *words, unit, as_user=as_user)

    def shown(name):
        return systemctl("show", "--value", "--property", name)

    def is_filed(name, folder="Bills", text=None):
        write(HOME / "inbox" / name, text or text_about("Bills", f"{unit} {name}"))
        until((HOME / "archive" / folder / name).exists, seconds=120)

    sorterd("service", "install", *["--system"] * (not as_user), as_user=as_user)
    (units / f"{unit}.d").mkdir()
    (units / f"{unit}.d/quick.conf").write_text("[Service]\nWatchdogSec=10\nRestartSec=1\n")
    if not as_user:  # Its private /tmp would hide a checkout that lies there.
        (units / f"{unit}.d/checkout.conf").write_text(f"[Service]\nBindReadOnlyPaths={CHECKOUT}\n")
    run("systemctl", *["--user"] * as_user, "daemon-reload", as_user=as_user)
    systemctl("start")
    is_filed(f"{unit}.txt")
    # A format that is read in a worker process, which the sandbox must allow.
    is_filed(f"{unit}.rtf", text=rf"{{\rtf1\ansi {text_about('Bills', unit)}}}")
    until(lambda: "2 items filed" in shown("StatusText"))
    print(f"{unit}: sorts, and says {shown('StatusText')!r}")

    config, process = HOME / ".config/sorterd/config.toml", shown("MainPID")
    before = config.read_text()
    config.write_text(before + 'rules = [{name = "ruled*", folder = "Ruled"}]\n')
    systemctl("reload")
    until(lambda: "0 items filed" in shown("StatusText"))
    is_filed(f"ruled {unit}.txt", "Ruled")
    assert shown("MainPID") == process
    config.write_text(before)
    print(f"{unit}: reloads")

    with open(HOME / ".local/state/sorterd/archive/journal.lock", "r+") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        write(HOME / "inbox/wake.txt", text_about("Travel", unit))
        until(lambda: shown("NRestarts") != "0", seconds=120)
    is_filed(f"after {unit}.txt")
    assert shown("MainPID") != process
    print(f"{unit}: a hung loop is restarted")

    if not as_user:
        check_exposure(unit)
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(60)
            call = f"import socket; socket.create_connection({server.getsockname()})"
            config.write_text(before + f'after_move = ["{sys.executable}", "-c", "{call}"]\n')
            systemctl("restart")
            is_filed("offline.txt")
            until(lambda: "after_move" in run("journalctl", "--unit", unit))
            assert not select.select([server], [], [], 0)[0]
            check_mail_user()
            systemctl("restart")
            failures = run("journalctl", "--unit", unit).count("after_move")
            is_filed("still offline.txt")
            until(lambda: run("journalctl", "--unit", unit).count("after_move") > failures)
            assert not select.select([server], [], [], 0)[0]
            mail = '[profiles.mail]\narchive = "imap://me@127.0.0.1:1"\ninboxes = ["INBOX"]\n'
            config.write_text((without_mail := config.read_text()) + mail)
            sorterd("service", "install", "--system", as_user=False)
            config.write_text(without_mail)
            run("systemctl", "daemon-reload")
            systemctl("restart")
            is_filed("online.txt")
            server.accept()[0].close()
        config.write_text(before)
        print(f"{unit}: has no network until it is installed for an IMAP profile")
    if as_user:
        check_open_button()
    systemctl("stop")
    assert (shown("Result"), shown("ExecMainStatus")) == ("success", "0")


def check_mail_user():
    """Another user has an IMAP profile, whose password is a credential of the unit."""
    unit, uid, home = f"sorterd@{MAIL_USER}.service", _UIDS[MAIL_USER], Path("/home", MAIL_USER)
    home.mkdir()
    os.chown(home, uid, uid)
    with Dovecot() as server:
        fill(account := Account(server))
        url = account.settings["archive"].replace("127.0.0.1", "localhost")
        words = ["init", url, "--inbox=INBOX", "--set=password_credential=password"]
        environment = {"HOME": str(home), "CREDENTIALS_DIRECTORY": str(server.root)}
        owner = {"user": uid, "group": uid, "cwd": home, "env": environment}
        subprocess.run(
            [sys.executable, "-m", "sorterd", *words], capture_output=True, check=True, **owner
        )
        said = sorterd("service", "install", "--system", as_user=False)
        assert f"open for: {MAIL_USER}." in said, said
        Path(f"/etc/systemd/system/{unit}.d/own.conf").write_text(
            f"[Service]\nBindReadOnlyPaths={CHECKOUT}\n"
            f"LoadCredential=password:{server.password_file}\n"
        )
        run("systemctl", "daemon-reload")
        run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", unit)
        run("systemctl", "start", unit)
        deliver(account, "Bills")
        until(lambda: not account.contents(None))
        check_exposure(unit)
        run("systemctl", "stop", unit)
    print(f"{unit}: files mail over IMAP")


def check_open_button():
    """The viewer gets the very path, and outlives the service that has started it."""
    write(viewer := HOME / "bin/xdg-open", '#!/bin/sh\n(sleep 2; echo "$1" > ~/opened) &\n')
    viewer.chmod(0o755)
    write(document := HOME / "archive/Bills/$HOME 100%h.txt", text_about("Bills", "open"))
    until(lambda: document.name in sorterd("find", "100"), seconds=120)
    script = (
        "import time; from sorterd.config.file import config_path, load_config\n"
        "from sorterd.daemon.desktop.buttons import Sorter, open_filed\n"
        "profile = load_config(config_path()).one(None)\n"
        f"open_filed(profile, [Sorter(profile).item_at({str(document)!r}).id]); time.sleep(1)"
    )
    write(HOME / "open.py", script)
    service = [
        "systemd-run",
        "--user",
        "--wait",
        "--pipe",
        f"--setenv=PATH={viewer.parent}:/usr/bin",
    ]
    run(*service, sys.executable, HOME / "open.py", as_user=True)
    assert (
        until(lambda: (HOME / "opened").exists() and (HOME / "opened").read_text())
        == f"{document}\n"
    )
    print("Open starts the viewer in a unit of its own")


def check_exposure(unit):
    verdict = run("systemd-analyze", "security", unit).splitlines()[-1]
    exposure = float(verdict.rpartition(": ")[2].split()[0])
    assert exposure <= WORST_EXPOSURE, verdict
    print(f"{unit}: exposure {exposure}")


def inside():
    HOME.mkdir(parents=True)
    os.chown(HOME, UID, UID)
    for topic in TOPICS:
        for number in range(4):
            write(HOME / "archive" / topic / f"{number}.txt", text_about(topic, number))
    run("mkdir", HOME / "inbox", as_user=True)
    sorterd(
        "init", "archive", "--inbox", "inbox", "--set", "classifier=knn", "--set", "threshold=0.6"
    )
    try:
        check(f"sorterd@{USER}.service", Path("/etc/systemd/system"), as_user=False)
        run("systemctl", "start", f"user@{UID}.service")
        check("sorterd.service", HOME / ".config/systemd/user", as_user=True)
    except AssertionError:
        print(run("journalctl", "--lines", "40"))
        raise
    print("both units work")


if __name__ == "__main__":
    inside() if sys.argv[1:] == ["inside"] else boot()
