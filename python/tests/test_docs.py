"""Runs the commands and the Python that the README and the manual show, and follows their links."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

# What stands in for the reader's own files.
STAND_INS = {
    "bags/": "crates/formats/tests/bags/logs",
    "robot.mcap": "crates/formats/tests/bags/robot.mcap",
    "lidar.mcap": "crates/groundsense/tests/robot_bags/lidar.mcap",
    "site.laz": "crates/formats/tests/clouds/v13.laz",
}
# Lines that build, install or measure. The scripts in .ci do the like of them.
TOOLS = ("cargo ", "rustup ", "pip ", "gcc ", "arm-none-eabi-gcc ", "python ", "python3 ", ".ci/")
MICROPHONE = "arecord() { cat roadside/*.wav; }"


def blocks(page, language):
    return [textwrap.dedent(own) for own in re.findall(rf"```{language}\n(.*?) *```", page.read_text(), re.DOTALL)]


def provide(words, folder):
    for name in STAND_INS.keys() & words:
        source = ROOT / STAND_INS[name]
        if not (folder / name).exists():
            (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / name)
    if "scans/" in words:
        (folder / "scans").mkdir()
        for second in range(3):
            shutil.copy(ROOT / "crates/formats/tests/clouds/binary.pcd", folder / f"scans/{second}.0.pcd")
        (folder / "poses.csv").write_text("t,x,y,z,roll,pitch,yaw\n0,0,0,0,0,0,0\n1,1,0,0,0,0,0\n2,2,0,0,0,0,0\n")
    if "radar.csv" in words:
        truth = pd.read_csv(folder / "roadside/truth.csv")
        measures = {"time": truth.time, "length": 4 + 8 * (truth.label == "truck"), "speed": 14 + truth.time % 3}
        pd.DataFrame(measures).to_csv(folder / "radar.csv", index=False)


def label_clips(folder):
    for table in (folder / "manifest.csv", folder / "audit.csv"):
        rows = pd.read_csv(table)
        rows.assign(label=[("car", "truck")[at % 2] for at in rows.index]).to_csv(table, index=False)


def run_node(words, folder, environment):
    """Discovery multicasts, so the node gets a network of its own. It is stopped once it has something to say."""
    command = [ROOT / ".ci/loopback", *words]
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as node:
        said = node.stderr.readline()
        node.send_signal(signal.SIGINT)
        said += node.stderr.read()
    assert node.returncode == 0, said


@each_page
def test_the_commands_run(page, demo_folder, tmp_path):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    lines = [line for line in lines if shlex.split(line, comments=True) and not line.startswith(TOOLS)]
    folder = tmp_path
    if lines and not lines[0].startswith("groundsense demo"):
        folder = shutil.copytree(demo_folder, tmp_path / "demo")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for line in lines:
        words = shlex.split(line, comments=True)
        provide(words, folder)
        if words[0] == "cd":
            folder /= words[1]
        elif words[:2] == ["groundsense", "ros"]:
            run_node(words, folder, environment)
        else:
            script = ["bash", "-c", f"{MICROPHONE}; {line}"]
            done = subprocess.run(script, cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, f"{line}\n{done.stderr}"
            if "--clips" in words:
                label_clips(folder / words[words.index("--clips") + 1])


@each_page
def test_the_python_runs(page, demo):
    names = {}
    for block in blocks(page, "python"):
        code = compile(block, str(page), "exec")
        # Only a ROS install has `launch`.
        if "from launch" not in block:
            exec(code, names)


@each_page
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings], anchor
