import subprocess

import pytest

from bringup.errors import InputError
from bringup.inventory.target import parse_address
from bringup.transport.ssh_config import SshConfig
from bringup.transport.ssh_route import plan_route

CONFIG = """\
Host a  # the first
  Include {folder}/only-a
  User alice
Host b*  !bad
  Port=2200
Match originalhost c user carol
  HostName 192.0.2.3
Include {folder}/missing*
Match final all
  User last
"""
ONLY_A = "Port 2201\nHost *\n  HostName 192.0.2.1\n"


def config_of(tmp_path, text):
    (tmp_path / "config").write_text(text)
    return SshConfig(tmp_path / "config")


@pytest.mark.lab
@pytest.mark.parametrize("name", ["a", "b1", "bad", "c", "carol@c", "other"])
def test_agrees_with_openssh(tmp_path, name):
    (tmp_path / "only-a").write_text(ONLY_A)
    (hop,) = plan_route(parse_address(name), config_of(tmp_path, CONFIG.format(folder=tmp_path)))
    lines = subprocess.check_output(["ssh", "-TG", "-F", tmp_path / "config", name], text=True)
    theirs = dict(line.split(" ", 1) for line in lines.splitlines())
    assert (hop.host, str(hop.port), hop.user) == (
        theirs["hostname"],
        theirs["port"],
        theirs["user"],
    )


def test_criteria_that_we_cannot_judge_match_nothing(tmp_path):
    config = config_of(
        tmp_path, "Match tagged x\n Port 1\nMatch localnetwork 192.0.2.0/24\n Port 2\n"
    )
    assert plan_route(parse_address("a"), config)[0].port == 22


def test_a_catch_all_jump_does_not_apply_to_the_gateway(tmp_path):
    route = plan_route(parse_address("a"), config_of(tmp_path, "Host *\n ProxyJump me@gate:2022\n"))
    assert [hop.address for hop in route] == ["gate:2022", "a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Include {folder}/config\n", "circle"),
        ("Host a\n ProxyJump b\nHost b\n ProxyJump a\n", "circle"),
        ("Host a\n Port ssh\n", "Port ssh"),
        ("Host a\n Port\n", "config:2"),
        ('Host "a\n', "config:1"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        plan_route(parse_address("a"), config_of(tmp_path, text.format(folder=tmp_path)))
