import os
import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest
import threadpoolctl

from midikg import Project, progress
from midikg.errors import ServiceError
from tests.songs import write_collection

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    write_collection(folder, per_style=90)
    local = Project(folder / "local.kg", workers=2)
    local.build(folder / "midi", labels=folder / "labels.csv")
    return folder, local


def test_a_cluster_that_loses_a_worker_gives_the_local_result(many, tmp_path):
    folder, local = many
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **settings) as cluster:
        with distributed.Client(cluster) as client:
            doomed = [min(client.run(os.getpid).values())]

        def kill_one_midway(description, total):
            def advance(amount):
                if description == "Reading files" and doomed:
                    os.kill(doomed.pop(), signal.SIGKILL)

            return nullcontext(advance)

        project = Project(tmp_path / "p.kg", workers=2, scheduler=cluster.scheduler_address)
        token = progress.display.set(kill_one_midway)
        project.build(folder / "midi", labels=folder / "labels.csv")
        progress.display.reset(token)
        assert not doomed
        assert set(project.to_rdflib()) == set(local.to_rdflib())
        assert np.array_equal(project.vectors().values, local.vectors().values)

        local.save_model(tmp_path / "model")
        project.apply_model(tmp_path / "model")
        applied = Project(shutil.copytree(local.folder, tmp_path / "applied.kg"))
        applied.apply_model(tmp_path / "model")
        assert project.predictions() == applied.predictions()
        project.export(tmp_path / "far.nt", layers="notes", shards=True)
    local.export(tmp_path / "near.nt", layers="notes", shards=True)
    far, near = (sorted((tmp_path / f"{name}.nt-shards").iterdir()) for name in ("far", "near"))
    assert [path.read_bytes() for path in far] == [path.read_bytes() for path in near]


def test_an_address_that_is_no_scheduler_is_named(many, tmp_path):
    with pytest.raises(ServiceError, match="nonsense://"):
        Project(tmp_path / "p.kg", scheduler="nonsense://x").add(many[0] / "midi")


def test_complete_applies_its_model_on_the_cluster(project):
    local, settings = project.predictions(), {"host": "127.0.0.1", "dashboard_address": None}
    project.complete(closed=True)
    with (
        distributed.LocalCluster(
            n_workers=1, processes=False, protocol="tcp", **settings
        ) as cluster,
        distributed.Client(cluster),
        distributed.get_task_stream() as tasks,
    ):
        Project(project.folder, scheduler=cluster.scheduler_address).complete(closed=False)

    assert tasks.data
    assert project.predictions() == local


def test_workers_limit_the_threads_of_training_too(project, monkeypatch):
    def threads():
        return {library["num_threads"] for library in threadpoolctl.threadpool_info()}

    during = []
    monkeypatch.setattr("midikg.steps.completion.complete", lambda *_: during.append(threads()))

    with threadpoolctl.threadpool_limits(2):
        Project(project.folder, workers=1).complete()
        assert 2 in threads()

    assert during == [{1}]


@pytest.mark.parametrize("way", ["script", "notebook"])
def test_workers_start_from_unguarded_code_under_spawn(many, tmp_path, way):
    program = (
        "import multiprocessing, midikg\n"
        "multiprocessing.set_start_method('spawn')\n"
        f"print(midikg.Project('p.kg', workers=2).add({str(many[0] / 'midi')!r}).pieces)\n"
    )
    (tmp_path / "script.py").write_text(program)

    # Like a notebook's, code on standard input has no file that a worker could import.
    arguments = [sys.executable, "script.py" if way == "script" else "-"]
    assert subprocess.check_output(arguments, input=program, text=True, cwd=tmp_path) == "450\n"
