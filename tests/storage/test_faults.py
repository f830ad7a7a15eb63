import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from midikg import MidikgError, Project, ProjectError
from midikg.io.workers import Cluster, map_ordered
from midikg.storage.workspace import Workspace
from tests.commands import command, midikg
from tests.songs import song

# The full trial: MIDIKG_KILLS=100 pytest tests/storage/test_faults.py
KILLS = int(os.environ.get("MIDIKG_KILLS", 5))


def contents(folder):
    project = Project(folder)
    with project.stream_query("SELECT * { GRAPH ?g { ?s ?p ?o } }") as rows:
        triples = frozenset(tuple(map(str, row)) for row in rows)
    collection = project.collection()
    sources = tuple(collection.source(piece) for piece in collection.paths)
    return triples, sources, tuple(project.predictions()), tuple(collection.decisions)


def test_a_killed_command_leaves_the_old_state_or_the_new_and_a_rerun_finishes(
    project, built, tmp_path
):
    project.decide("waltz/0.mid", "genre", "Waltz", "accepted")
    (tmp_path / "new.mid").write_bytes(song("blues", 77))
    (tmp_path / "fix.csv").write_text("path,genre\nblues/0.mid,Blues\n")
    commands = [
        ("build", built / "midi", tmp_path / "new.mid", "--labels", tmp_path / "fix.csv"),
        ("add", tmp_path / "new.mid", "--labels", tmp_path / "fix.csv"),
        ("complete", "--seed", 3),
        ("remove", "etude/5.mid"),
        ("load", "notes"),
    ]
    old, chance, folder = contents(project.folder), random.Random(0), tmp_path / "trial.kg"

    def fresh_copy():
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(project.folder, folder)

    for name, *arguments in commands:
        fresh_copy()
        start = time.monotonic()
        midikg(name, folder, *arguments)
        seconds, new = time.monotonic() - start, contents(folder)
        assert new != old
        for _ in range(KILLS // len(commands)):
            fresh_copy()
            with subprocess.Popen(
                command(name, folder, *arguments), start_new_session=True
            ) as victim:
                time.sleep(seconds * chance.uniform(0.2, 1))
                with suppress(ProcessLookupError):
                    os.killpg(
                        victim.pid, chance.choice((signal.SIGKILL, signal.SIGKILL, signal.SIGINT))
                    )
            if contents(folder) != new:
                assert contents(folder) == old
                midikg(name, folder, *arguments)
                assert contents(folder) == new


def limit_files_to(size):
    """Make writes fail part-way, as on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("size", [100, 20_000])
def test_a_failed_write_changes_nothing_and_leaves_no_litter(project, size):
    def listing():
        return sorted(Path(project.folder, "data").iterdir())

    old, files = contents(project.folder), listing()

    done = midikg("load", project.folder, "notes", succeeds=False, preexec_fn=limit_files_to(size))

    assert "too large" in done.stderr
    assert (contents(project.folder), listing()) == (old, files)


def test_a_failed_export_keeps_the_earlier_file(project, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "a.ttl").write_text("earlier")

    arguments = ("export", project.folder, "-o", tmp_path / "out" / "a.ttl")
    midikg(*arguments, succeeds=False, preexec_fn=limit_files_to(100_000))

    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["earlier"]


@pytest.mark.parametrize("options", [(), ("--shards", "--workers", 1)])
def test_an_export_clears_away_what_a_killed_one_left(project, tmp_path, options):
    (out := tmp_path / "out").mkdir()
    arguments = ("export", project.folder, "-o", out / "a.nt.gz", *options)
    with subprocess.Popen(command(*arguments, "--layer", "all")) as victim:
        while victim.poll() is None and not any(out.iterdir()):
            time.sleep(0.01)
        victim.kill()

    midikg(*arguments)

    assert [path.name.removesuffix("-shards") for path in out.iterdir()] == ["a.nt.gz"]


def test_a_worker_that_dies_is_a_clear_error():
    with pytest.raises(MidikgError, match="a worker process died"):
        list(map_ordered(os._exit, [1, 1], Cluster(2)))


def test_workers_do_not_outlive_a_killed_command():
    program = (
        "import os, time\n"
        "from midikg.io.workers import Cluster, map_ordered\n"
        "for _ in map_ordered(time.sleep, [0, 100, 100], Cluster(2)):\n"
        "    os.kill(os.getpid(), 9)\n"
    )

    # The output ends only when every process that inherited it has.
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)

    assert done.returncode == -signal.SIGKILL


def test_a_second_writer_is_told_and_readers_go_on(project):
    with Workspace(project.folder).write():
        refused = midikg("load", project.folder, "notes", succeeds=False)
        assert "80 pieces" in midikg("info", project.folder).stdout

    assert "another command is writing" in refused.stderr


def test_a_reader_keeps_its_state_while_others_write(project):
    with Project(project.folder).stream_query("SELECT ?p { ?p a midi:Piece }") as rows:
        project.remove("waltz/1.mid")
        project.remove("waltz/2.mid")
        assert len(list(rows)) == 80
    project.remove("waltz/3.mid")

    assert len(list(Path(project.folder, "data").glob("*.store"))) == 1


def test_a_folder_that_is_not_a_project_is_left_alone(built, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")

    with pytest.raises(ProjectError, match="is not a midikg project"):
        Project(tmp_path).build(built / "midi")

    assert list(tmp_path.iterdir()) == [tmp_path / "thesis.txt"]


def test_a_newer_format_is_refused(project, tmp_path):
    pointer = tmp_path / "music.kg" / "midikg.json"
    pointer.write_text(json.dumps(json.loads(pointer.read_text()) | {"format": 99}))

    for use in (project.info, project.complete):
        with pytest.raises(ProjectError, match=r"format 99.*upgrade midikg"):
            use()


def test_a_project_can_be_moved_and_holds_no_path_of_this_machine(project, built, tmp_path):
    before = contents(project.folder)

    moved = shutil.move(project.folder, tmp_path / "elsewhere.kg")

    assert contents(moved) == before
    files = [path for path in moved.rglob("*") if path.is_file()]
    assert not [path for path in files if str(built).encode() in path.read_bytes()]
