import groundsense as gs
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

MODEL = "roadside/vehicle.model"
COLUMNS = ["time", "start", "end", "status", "label", "confidence", "direction"]


def test_a_count_is_the_commands_from_a_file_or_an_array(road, command, read_sound):
    rows = gs.vehicle.count(road, model=MODEL, zone="UTC", truth="roadside/truth.csv")
    assert_frame_equal(rows, command.rows("vehicle", "count", road, "--model", MODEL, "--zone", "UTC"), atol=2e-3)
    assert rows.attrs["total"] == len(rows) > 20 and rows.attrs["check"]
    sound, rate = read_sound(road)
    for array in [sound, np.asfortranarray(sound / 32768), (sound / 32768).astype(">f4")]:
        assert_frame_equal(gs.vehicle.count(array, rate=rate, model=MODEL)[COLUMNS], rows[COLUMNS])


def test_intervals_and_triggers_take_python_values(road, read_sound):
    (sound, rate), truth = read_sound(road), pd.read_csv("roadside/truth.csv")
    start = pd.Timestamp("2024-05-14T08:00+02:00").to_pydatetime()
    report = gs.vehicle.report(sound, rate=rate, interval=60, start=start, triggers=truth.time.to_numpy())
    assert report.rows.start[0] == "2024-05-14T08:00:00+02:00" and report.rows.total.sum() == len(truth)
    assert "<svg" in report.page


@pytest.mark.parametrize("block", [1000, 10**8])
def test_a_counter_finds_what_count_does_in_any_blocks(road, read_sound, block):
    sound, rate = read_sound(road)
    counter = gs.vehicle.Counter(rate, 2, model=MODEL)
    found = [event for at in range(0, len(sound), block) for event in counter.push(sound[at : at + block])]
    expected = gs.vehicle.count(sound, rate=rate, model=MODEL)
    assert_frame_equal(pd.DataFrame(found + counter.finish())[COLUMNS], expected[COLUMNS], atol=1e-3)


def test_clips_in_memory_train_and_classify(demo, read_sound):
    folders = sorted((demo / "roadside/clips").iterdir())
    clips = {folder.name: [read_sound(path)[0] for path in sorted(folder.iterdir())] for folder in folders}
    rate = read_sound(next(folders[0].iterdir()))[1]
    model = gs.vehicle.train({label: own[4:] for label, own in clips.items()}, rate=rate, classifier="lda")
    rows = gs.vehicle.classify(model, [clip for own in clips.values() for clip in own[:4]], rate=rate)
    assert (rows.label == np.repeat(list(clips), 4)).mean() > 0.8 and rows.file[1] == "data[1]"
