"""`sorterd service` installs and removes a systemd unit for this installation."""

import contextlib
import os
import pwd
import sys
import tomllib
from pathlib import Path

import click

from sorterd.cli import context
from sorterd.console.terminal import short_path
from sorterd.errors import SorterdError
from sorterd.system import units

_TEMPLATE_START = "ExecStart=/usr/bin/env sorterd run"
_OURS = "# Written by `sorterd service install"
_NETWORK = f"""{_OURS} --system`, because this user has an IMAP profile.
[Service]
PrivateNetwork=no
IPAddressDeny=
RestrictAddressFamilies=AF_INET AF_INET6 AF_NETLINK
"""


@click.group()
def service() -> None:
    """Run sorterd under systemd."""


@service.command()
@click.option("--system", is_flag=True, help="The hardened template sorterd@.service, as root.")
@click.option("--print", "only_print", is_flag=True, help="Print the unit, and write nothing.")
@context.config_options
def install(system: bool, only_print: bool) -> None:
    """Write the unit for this installation."""
    from importlib.resources import files

    path = units.unit_path(system)
    template = (files("sorterd") / "units" / path.name).read_text()
    unit = template.replace(_TEMPLATE_START, "\n".join(_start_lines(system)))
    if only_print:
        print(unit, end="")
        return
    _refuse_unless_ours(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    is_update = path.exists()
    path.write_text(unit)
    if system:
        users = _users_with_imap()
        _open_the_network_for(users)
        context.say(f"The network is open for: {', '.join(users) or 'nobody, as none uses IMAP'}.")
    context.say(f"Wrote {short_path(path)}. To start it now, and at every boot:")
    if system:
        context.say("  systemctl daemon-reload && systemctl enable --now sorterd@USER")
    else:
        context.say("  systemctl --user daemon-reload && systemctl --user enable --now sorterd")
        context.say("  loginctl enable-linger")
    if is_update:
        restart = "try-restart 'sorterd@*'" if system else "--user try-restart sorterd"
        context.say(f"Whatever is already running keeps the old unit until `systemctl {restart}`.")


@service.command()
@click.option("--system", is_flag=True, help="The template sorterd@.service, as root.")
def uninstall(system: bool) -> None:
    """Remove the unit. Your documents, the config and the state stay."""
    path = units.unit_path(system)
    if not path.exists():
        context.say(f"There is no {short_path(path)}.")
        return
    _refuse_unless_ours(path)
    for link in path.parent.glob(f"*.wants/{path.name.replace('@', '@*')}"):
        link.unlink()  # `systemctl enable` made it.
    path.unlink()
    context.say(f"Removed {short_path(path)}. To stop what is running now:")
    if system:
        _open_the_network_for([])
        context.say("  systemctl stop 'sorterd@*' && systemctl daemon-reload")
    else:
        context.say("  systemctl --user stop sorterd && systemctl --user daemon-reload")


def _refuse_unless_ours(path: Path) -> None:
    if path.exists() and not path.read_text(errors="replace").startswith(_OURS):
        raise SorterdError(f"{short_path(path)} is not one that sorterd wrote. Move it yourself.")


def _users_with_imap() -> list[str]:
    """Return the users whose config, where the system unit reads it, has an IMAP profile."""
    from sorterd.config.file import read_text
    from sorterd.stores.settings import IMAP_SCHEMES

    users = pwd.getpwall()
    with contextlib.suppress(KeyError):  # A directory service may not list its users.
        users.append(pwd.getpwnam(os.environ["SUDO_USER"]))
    found = set()
    for user in users:
        config = Path(user.pw_dir, ".config/sorterd/config.toml")
        with contextlib.suppress(OSError, SorterdError, ValueError, KeyError, AttributeError):
            if config.is_file():
                profiles = tomllib.loads(read_text(config))["profiles"].values()
                if any(
                    each.get("archive", "").lower().startswith(IMAP_SCHEMES) for each in profiles
                ):
                    found.add(user.pw_name)
    return sorted(found)


def _open_the_network_for(users: list[str]) -> None:
    """Give these users' instances a drop-in that opens the network, and take it from all others."""
    name = "sorterd-network.conf"
    for earlier in units.SYSTEM_UNITS.glob(f"sorterd@?*.service.d/{name}"):
        earlier.unlink()
        with contextlib.suppress(OSError):  # The administrator may have drop-ins there too.
            earlier.parent.rmdir()
    for user in users:
        drop_in = units.SYSTEM_UNITS / f"sorterd@{user}.service.d" / name
        drop_in.parent.mkdir(exist_ok=True)
        drop_in.write_text(_NETWORK)


def _start_lines(system: bool) -> list[str]:
    """Return ExecStart, and what it needs of this shell's environment, which systemd lacks."""
    words, lines = ["-P", "-m", "sorterd", "run"], []
    if not system:
        words += ["--config", str(context.config_file())]
        if os.path.isabs(state := os.environ.get("XDG_STATE_HOME", "")):
            lines.append("Environment=" + units.quoted(f"XDG_STATE_HOME={state}"))
    arguments = [units.quoted(word.replace("$", "$$")) for word in words]
    return [*lines, f"ExecStart={units.quoted(sys.executable)} {' '.join(arguments)}"]
