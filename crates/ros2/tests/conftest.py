"""Fixtures for the nodes' tests, which run only where DDS can reach nothing but loopback."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.exit("these tests need a network namespace with only loopback: run .ci/ros", returncode=2)

from graph import PROGRAM, Graph


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The files of `groundsense demo`. GROUNDSENSE_DEMO names a folder that has them already."""
    if made := os.environ.get("GROUNDSENSE_DEMO"):
        return Path(made)
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([PROGRAM, "demo", "-o", folder], check=True, capture_output=True, timeout=600)
    return folder


@pytest.fixture
def graph(tmp_path):
    with Graph(tmp_path) as own:
        yield own
    print(*(node.log() for node in own.nodes))
