"""A real cluster of worker processes, on loopback."""

import os
import shutil
import signal

import groundsense as gs
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from pandas.testing import assert_frame_equal


@pytest.fixture(scope="module")
def client():
    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **places) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def death(client, tmp_path):
    """Kills the first worker to begin a second share."""
    mark = str(tmp_path / "died")

    class Death(WorkerPlugin):
        begun = 0

        def transition(self, key, start, finish, **_):
            self.begun += finish == "executing" and "work" in str(key)
            if self.begun == 2:
                try:
                    os.mkdir(mark)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    client.wait_for_workers(2)
    client.register_plugin(Death(), name="death")
    yield
    client.unregister_worker_plugin("death")
    assert os.path.exists(mark)


def test_classify_equals_one_process_though_a_worker_dies(demo, client, death):
    data = ["logs", "absent.csv", pd.read_csv("drive.csv")]
    with pytest.warns(gs.DamageWarning, match="absent.csv"):
        alone = gs.terrain.classify("terrain.model", data)
    with pytest.warns(gs.DamageWarning, match="absent.csv"):
        assert_frame_equal(gs.terrain.classify("terrain.model", data, client=client), alone, check_exact=True)


def test_count_equals_one_process_though_a_worker_dies(road, client, death, tmp_path):
    (tmp_path / "week").mkdir()
    for hour in range(6):
        shutil.copy(road, tmp_path / f"week/20240514_0{hour}0000.wav")
    options = {"model": "roadside/vehicle.model", "zone": "UTC", "interval": "1h"}
    alone, spread = (gs.vehicle.report(tmp_path / "week", client=own, **options) for own in (None, client))
    assert_frame_equal(spread.rows, alone.rows, check_exact=True)
    assert dict(spread) == dict(alone) and spread.page == alone.page and len(alone.rows) == 6


def test_vehicles_clips_and_their_classes_equal_one_process(road, client, tmp_path):
    options = {"model": "roadside/vehicle.model", "zone": "UTC"}
    rows = gs.vehicle.count(road, client=client, clips=tmp_path / "spread", **options)
    assert_frame_equal(rows, gs.vehicle.count(road, clips=tmp_path / "alone", **options), check_exact=True)
    assert sorted(os.listdir(tmp_path / "spread")) == sorted(os.listdir(tmp_path / "alone"))
    alone, spread = (gs.vehicle.classify(options["model"], "roadside/clips", client=own) for own in (None, client))
    assert_frame_equal(spread, alone, check_exact=True)


@pytest.mark.parametrize(("compare", "data"), [(gs.terrain.compare, "logs"), (gs.vehicle.compare, "roadside/clips")])
def test_compare_equals_one_process_but_for_its_times(demo, client, death, compare, data):
    def figures(report):
        is_time = lambda key: "seconds" in key or "deadline" in key  # noqa: E731
        return [{key: value for key, value in own.items() if not is_time(key)} for own in report["contenders"]]

    names = ["lda", "qda", "knn", "naive-bayes"]
    assert figures(compare(data, classifiers=names, client=client)) == figures(compare(data, classifiers=names))
