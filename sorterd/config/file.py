"""Finds, reads and writes the config file."""

import contextlib
import dataclasses
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sorterd.config.overlaps import is_url, refuse_overlaps
from sorterd.config.profile import Profile, ProfileSettings, Rule
from sorterd.config.values import build, refuse_unknown
from sorterd.console.terminal import short_path
from sorterd.errors import UsageError
from sorterd.journal.state import StateFolder
from sorterd.system.files import base_directory, replacing

FORMAT_VERSION = 1
PROFILE_NAME = re.compile(r"\w[\w-]{0,63}")
_TOP_LEVEL_KEYS = ("version", "state_dir", "profiles")
_MAX_BYTES = 2**20


@dataclass(frozen=True)
class Config:
    """A config is the checked content of one file: its profiles, by name."""

    path: Path
    profiles: dict[str, Profile]

    def some(self, name: str | None) -> list[Profile]:
        """Return the profile of that name, or all of them if no name is given."""
        if name is not None and name not in self.profiles:
            raise UsageError(f"there is no profile {name!r}. {self._choices()}")
        return [profile for profile in self.profiles.values() if name in (None, profile.name)]

    def one(self, name: str | None) -> Profile:
        first, *others = self.some(name)
        if others:
            raise UsageError(f"say which profile with --profile. {self._choices()}")
        return first

    def _choices(self) -> str:
        return f"{short_path(self.path)} has: {', '.join(self.profiles)}."


def config_path(given: str | None = None) -> Path:
    chosen = given or os.environ.get("SORTERD_CONFIG")
    default = base_directory("XDG_CONFIG_HOME", "~/.config") / "sorterd" / "config.toml"
    return Path(os.path.abspath(os.path.expanduser(chosen))) if chosen else default


def load_config(path: Path) -> Config:
    if not path.exists():
        raise UsageError(
            f"there is no config at {short_path(path)}. Make one with `sorterd init` on a "
            "terminal, or with `sorterd init ARCHIVE --inbox DIR`."
        )
    return parse_config(read_text(path), path)


def read_text(path: Path) -> str:
    """Return the text of a config file, or raise `UsageError`."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise UsageError(f"{short_path(path)} is over 1 MiB, too large to be a config.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{short_path(path)} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{short_path(path)} is not UTF-8. Save it as UTF-8.") from error


def parse_config(text: str, path: Path) -> Config:
    """Check a config. Relative paths in it start from its own folder."""
    place = short_path(path)
    try:
        table = tomllib.loads(_with_toml_line_ends(text))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{place} is not valid TOML: {error}.{_hint(text)}") from error
    if type(table.get("version", FORMAT_VERSION)) is not int:
        raise UsageError(f"{place}: version must be a number without quotes.")
    if table.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise UsageError(
            f"{place} has version = {table['version']!r}, and this sorterd reads version "
            f"{FORMAT_VERSION}. Upgrade sorterd."
        )
    for key in table:
        if key not in _TOP_LEVEL_KEYS:
            refuse_unknown(key, _TOP_LEVEL_KEYS, f"{place}, outside any [profiles.NAME]")
    tables = table.get("profiles")
    if not tables or not isinstance(tables, dict):
        raise UsageError(f"{place} has no [profiles.NAME] table. `sorterd init` writes one.")
    state = _state_dir(table, path)
    profiles = {name: _profile(name, keys, path, state) for name, keys in tables.items()}
    refuse_overlaps(list(profiles.values()), place)
    return Config(path, profiles)


def states_despite_errors(path: Path) -> list[StateFolder]:
    """Return the states in the folder that a config names, though the config does not load."""
    table = {}
    with contextlib.suppress(UsageError, tomllib.TOMLDecodeError):
        table = tomllib.loads("".join(re.findall(r"(?m)^\s*state_dir\b.*\n?", read_text(path))))
    states = map(StateFolder, sorted(_state_dir(table, path).glob("*")))
    return [state for state in states if state.journal.exists()]


def text_with_profile(text: str, name: str, keys: Mapping[str, object]) -> str:
    """Return the config with these keys set in one profile, keeping the user's comments."""
    import tomlkit

    document = tomlkit.parse(_with_toml_line_ends(text) or f"version = {FORMAT_VERSION}\n")
    profiles = document.setdefault("profiles", tomlkit.table(is_super_table=True))
    profile = profiles.setdefault(name, tomlkit.table())
    for key, value in keys.items():
        if isinstance(value, dict):
            # Under a heading of its own, it would take in any key that the user adds at the end.
            inline = tomlkit.inline_table()
            inline.update(value)
            value = inline
        profile[key] = value
    return tomlkit.dumps(document)


def write_text(path: Path, text: str) -> None:
    path = path.resolve()  # A link into a repository of dotfiles stays a link.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def path_keys(keys: Mapping[str, object]) -> list[str]:
    """Return the keys whose values are paths of files."""
    return [key for key in keys if key.endswith("_file") and key != "also_file"]


def _with_toml_line_ends(text: str) -> str:
    """TOML allows LF and CRLF, but not the lone CR that some editors write."""
    return re.sub(r"\r(?!\n)", "\n", text)


def _hint(text: str) -> str:
    """Name what pasting from a web page has left. No line is quoted, as it could hold a secret."""
    pasted = {"\xa0": "a no-break space", "\u201c": "a curly quote", "```": "a Markdown fence"}
    return next((f" It holds {name}." for mark, name in pasted.items() if mark in text), "")


def _state_dir(table: Mapping[str, object], path: Path) -> Path:
    default = base_directory("XDG_STATE_HOME", "~/.local/state") / "sorterd"
    written = table.get("state_dir", str(default))
    return Path(_absolute(written, path, f"{short_path(path)}: state_dir"))


def _profile(name: str, table: object, path: Path, state: Path) -> Profile:
    place = f"{short_path(path)} [profiles.{name}]"
    if not isinstance(table, dict) or not PROFILE_NAME.fullmatch(name):
        raise UsageError(f"{place}: a profile is a table, named with letters, digits, - and _.")
    keys: dict[str, Any] = dict(table)
    paths = path_keys(keys)
    if not is_url(str(keys.get("archive"))):
        paths += {"archive", "inboxes"} & keys.keys()
        if isinstance(waits := keys.get("wait"), dict):
            keys["wait"] = {_absolute(i, path, f"{place}: wait"): waits[i] for i in waits}
    for key in paths:
        if isinstance(keys[key], list):
            keys[key] = [_absolute(each, path, f"{place}: {key}") for each in keys[key]]
        else:
            keys[key] = _absolute(keys[key], path, f"{place}: {key}")
    if isinstance(keys.get("rules"), list):
        keys["rules"] = [
            _rule(rule, f"{place}, rule {number}") if isinstance(rule, dict) else rule
            for number, rule in enumerate(keys["rules"], 1)
        ]
    return Profile(name, build(ProfileSettings, keys, place), StateFolder(state / name))


def _rule(table: Mapping[str, object], place: str) -> Rule:
    """Return a rule. TOML puts a key that is added at the end of the file into the last rule."""
    rule_keys, profile_keys = (
        {field.name for field in dataclasses.fields(each)} for each in (Rule, ProfileSettings)
    )
    for key in table:
        if key in profile_keys - rule_keys:
            raise UsageError(f"{place}: {key} is a key of the profile. Put it above the rules.")
    return build(Rule, table, place)


def _absolute(written: object, config: Path, place: str) -> str:
    if not isinstance(written, str) or not written.strip() or "\0" in written:
        raise UsageError(f"{place} must be a path, in quotes.")
    return os.path.normpath(config.parent / os.path.expanduser(written))
