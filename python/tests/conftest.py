"""The demo's simulated files, and the command to compare with."""

import io
import subprocess
import sys
import wave

import groundsense as gs
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated") / "demo"
    gs.demo(folder)
    return folder


@pytest.fixture
def demo(demo_folder, monkeypatch):
    monkeypatch.chdir(demo_folder)
    return demo_folder


@pytest.fixture(scope="session")
def command():
    def run(*words):
        arguments = [sys.executable, "-m", "groundsense", *map(str, words)]
        return subprocess.run(arguments, check=True, capture_output=True, text=True).stdout

    run.rows = lambda *words: pd.read_csv(io.StringIO(run(*words)))
    return run


@pytest.fixture(scope="session")
def read_sound():
    def read(path):
        with wave.open(str(path)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
            return samples.reshape(-1, file.getnchannels()), file.getframerate()

    return read


@pytest.fixture
def road(demo):
    return next((demo / "roadside").glob("*.wav")).relative_to(demo)
