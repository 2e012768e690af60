"""Errors, warnings, Ctrl-C and the GIL."""

import contextlib
import inspect
import re
import signal
import threading
import time

import groundsense as gs
import numpy as np
import pandas as pd
import pytest

JOBS = [f"{module} {job}" for module in ("terrain", "vehicle") for job in ("train", "classify", "evaluate", "compare")]
JOBS += ["terrain segment", "vehicle count", "cost train", "cost evaluate", "cost predict", "cost map", "map build"]


@pytest.mark.parametrize("job", [*JOBS, "plan", "inspect", "demo", "export"])
def test_every_option_is_a_keyword(command, job):
    function = gs
    for word in job.split():
        function = getattr(function, word)
    options = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", command(*job.split(), "--help"), re.MULTILINE)
    keywords = {name.replace("_", "-") for name in inspect.signature(function).parameters}
    assert set(options) - keywords <= {"json", "help", "microphone", "from", "to"} and function.__doc__


def test_errors_are_the_usual_exceptions(demo):
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        gs.terrain.classify("terrain.model", "absent.csv")
    with pytest.raises(FileNotFoundError, match="absent.tif"):
        gs.plan("absent.tif", (0, 0), (1, 1))
    with pytest.raises(ValueError, match="hop=.*above 0"):
        gs.terrain.train("logs", hop=-1)
    with pytest.raises(ValueError, match="drive.csv.*not be overwritten"):
        gs.terrain.classify("terrain.model", "drive.csv", output="drive.csv")
    with pytest.raises(ValueError, match="drive.csv"):
        gs.Model.load("drive.csv")
    with pytest.raises(ValueError, match=r"\(time, ax, ay, az, wx, wy, wz\)"):
        gs.terrain.classify("terrain.model", np.zeros((500, 6)))
    with pytest.raises(TypeError, match="rate="):
        gs.vehicle.count(np.zeros(100))
    with pytest.raises(TypeError, match="Model or a path"):
        gs.terrain.classify(3, "drive.csv")


@pytest.mark.filterwarnings("ignore:.*filled in")
def test_notices_are_warnings_at_the_callers_line(demo):
    frame = pd.read_csv("drive.csv")
    frame.loc[700, "ax"] = np.nan
    with pytest.warns(gs.DamageWarning, match=r"data\[0\], row 700: ax is empty") as caught:
        assert len(gs.terrain.classify("terrain.model", frame)) > 100
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("ignore::groundsense.Notice")
def test_no_array_crashes_a_job(demo):
    random, calls = np.random.default_rng(0), 0
    jobs = [
        lambda array: gs.terrain.classify("terrain.model", array, rate=100),
        lambda array: gs.terrain.classify("terrain.model", array),
        lambda array: gs.terrain.train({"a": array, "b": array * 2}, rate=100, classifier="lda"),
        lambda array: gs.terrain.Tracker("terrain.model", rate=100).push(array),
        lambda array: gs.vehicle.count(array, rate=16000, model="roadside/vehicle.model"),
        lambda array: gs.vehicle.classify("roadside/vehicle.model", array, rate=16000),
        lambda array: gs.vehicle.Counter(16000).push(array),
        lambda array: gs.cost.map("robots/rover.model", array, cell=0.1),
        lambda array: gs.cost.predict("robots/rover.model", "robots/field.tif", array),
        lambda array: gs.cost.train(array, map="robots/field.tif", cost="slope", footprint=(1, 1)),
        lambda array: gs.plan(array, (0, 0), (0.1, 0.1), cell=0.1),
        lambda array: gs.Grid(array)._repr_png_(),
        gs.map.build,
        gs.inspect,
    ]
    for shape in [(), (0,), (0, 6), (1, 1), (20_000,), (300, 3), (600, 6), (600, 7), (40, 8), (2, 2, 3)]:
        for scale in [0, 1, 1e-40, 1e30, 1e300, np.inf, np.nan]:
            for job in jobs:
                with contextlib.suppress(ValueError, TypeError), np.errstate(all="ignore"):
                    job(random.normal(size=shape) * scale)
                    calls += 1
    assert calls > 50


def test_another_thread_runs_during_a_job_and_its_ctrl_c_leaves_no_output(demo, tmp_path):
    def interrupt_once_begun():
        # An unfinished output has no name, so only the job's work shows that it has begun.
        begun = time.process_time() + 1
        while time.process_time() < begun and not ended.is_set():
            ended.wait(0.005)
        signal.raise_signal(signal.SIGINT)

    # A shell's background job begins with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    ended, thread = threading.Event(), threading.Thread(target=interrupt_once_begun)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        gs.terrain.classify("terrain.model", ["drive.csv"] * 5000, output=tmp_path / "rows.csv")
    ended.set()
    thread.join()
    assert list(tmp_path.iterdir()) == [] and len(gs.terrain.classify("terrain.model", "drive.csv")) > 100
