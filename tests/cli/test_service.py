import os
import subprocess
from pathlib import Path

import pytest

from tests.home import sorterd
from tests.needs import program

UNITS = Path(__file__).parents[2] / "systemd"


def analyze(*words):
    done = subprocess.run([program("systemd-analyze"), *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", ["sorterd.service", "sorterd@.service"])
def test_the_units_verify(name):
    analyze("verify", "--recursive-errors=no", UNITS / name)


def test_the_system_unit_is_hardened():
    analyze("security", "--offline=true", "--threshold=25", (UNITS / "sorterd@.service").resolve())


def test_the_installed_unit_names_this_installation_and_its_config(private_home):
    sorterd("service", "install", "--config", "/odd place/100% $ü.toml")
    unit = private_home / "config/systemd/user/sorterd.service"
    analyze("verify", "--recursive-errors=no", unit)
    assert r'run --config "/odd place/100%% $$\xc3\xbc.toml"' in unit.read_text()
    assert f"XDG_STATE_HOME={os.environ['XDG_STATE_HOME']}" in unit.read_text()


def test_a_unit_of_the_users_own_is_not_replaced(private_home):
    unit = private_home / "config/systemd/user/sorterd.service"
    unit.parent.mkdir(parents=True)
    unit.write_text("[Service]\n")
    sorterd("service", "install", status=1)
    assert unit.read_text() == "[Service]\n"
