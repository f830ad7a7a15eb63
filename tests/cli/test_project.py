import csv
import io
import json
import shlex
import signal
import subprocess
import sys
import time

import pytest

from tests.commands import command, midikg

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


def test_build_ends_with_a_command_that_works(built, tmp_path):
    arguments = ("music.kg", built / "midi", "--labels", built / "labels.csv", "--target", "genre")
    summary = midikg("build", *arguments, cwd=tmp_path).stdout

    assert "Predicted genre for 15 pieces" in summary
    suggestion = shlex.split(summary.splitlines()[-1])[2:]
    assert midikg(*suggestion, cwd=tmp_path).stdout == "Wrote 80 rows to table.xlsx.\n"


def test_predictions_have_the_documented_columns(built):
    text = midikg("predictions", built / "music.kg", "--format", "csv").stdout

    rows = list(csv.DictReader(io.StringIO(text)))
    assert list(rows[0]) == ["path", "target", "value", "confidence", "asserted"]
    assert (rows[0]["path"], rows[0]["target"], rows[0]["value"]) == (
        "blues/0.mid",
        "genre",
        "Blues",
    )
    assert {row["asserted"] for row in rows} <= {"true", "false"}


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("table", "80"),
        ("csv", "n\n80"),
        ("tsv", "?n\n80"),
        ("json", '"value":"80"'),
        ("xml", ">80<"),
    ],
)
def test_query_reads_a_file_and_prints_each_format(built, tmp_path, form, expected):
    (tmp_path / "q.rq").write_text("SELECT (COUNT(*) AS ?n) { ?p a midi:Piece }", "utf-8-sig")

    assert (
        expected in midikg("query", built / "music.kg", tmp_path / "q.rq", "--format", form).stdout
    )


def test_a_formula_in_a_result_stays_text(built):
    answer = midikg("query", built / "music.kg", "SELECT ('=1+1' AS ?x) {}", "--format", "csv")

    assert not answer.stdout.splitlines()[1].lstrip('"').startswith("=")


def test_evaluate_info_and_similar_print_json(built):
    folder = built / "music.kg"

    figures = json.loads(
        midikg("evaluate", folder, "--target", "genre", "--folds", 3, "--format", "json").stdout
    )
    assert 0.9 <= figures["accuracy"] <= 1
    assert figures["pieces"] == 65
    assert json.loads(midikg("info", folder, "--format", "json").stdout)["pieces"] == 80
    nearest = midikg("similar", folder, built / "midi/blues/1.mid", "-n", 1, "--format", "json")
    assert json.loads(nearest.stdout)["path"].startswith("blues/")
    assert "genre: Blues" in midikg("explain", folder, "blues/1.mid").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("info", "nowhere"), "not a midikg project"),
        (("build", "new.kg", "nowhere"), "No such file"),
        (("query", "music.kg", "missing.rq"), "neither a SPARQL query nor a file"),
        (("query", "music.kg", ""), "neither a SPARQL query nor a file"),
        (("query", "music.kg", "DESCRIBE<"), "not valid SPARQL"),
        (("query", "music.kg", "SELECT {"), "not valid SPARQL"),
        (("export", "music.kg", "-o", "out.doc"), "cannot tell the RDF syntax"),
        (("export", "music.kg", "-o", "no/out.ttl"), "folder does not exist"),
        (("load", "music.kg", "core"), "not one of the layers notes, motifs, chords, events"),
        (("similar", "music.kg", "labels.csv"), "cannot read labels.csv"),
        (("link", "music.kg", "-o", "l.ttl", "--refresh"), "name a catalogue"),
        (("complete", "music.kg", "--model", "m", "--seed", "1"), "drop the other options"),
        (("complete", "music.kg", "--precision", "95"), "a share such as 0.95"),
        (("complete", "music.kg", "--method", "paper", "--scheduler", "x"), "on this machine"),
        (("add", "music.kg", "--labels", "labels.csv", "--scheduler", "x"), "none is named"),
        (("export", "music.kg", "-o", "out.nt", "--workers", "2"), "add --shards"),
        (("export", "music.kg", "-o", "out.nt", "--scheduler", "x"), "name one with --layer"),
    ],
)
def test_a_mistake_is_one_line(built, arguments, cause):
    done = midikg(*arguments, succeeds=False, cwd=built)

    assert cause in done.stderr
    assert (len(done.stderr.splitlines()), done.stdout) == (1, "")


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_closed_pipe_is_quiet(built, form):
    arguments = command("query", built / "music.kg", "SELECT * { ?s ?p ?o }", "--format", form)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


def test_ctrl_c_stops_a_runaway_query(built):
    with subprocess.Popen(command("query", built / "music.kg", ENDLESS)) as process:
        time.sleep(2)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(20) != 0
        finally:
            process.kill()


def test_help_and_queries_import_nothing_heavy(built):
    program = (
        "import sys; from midikg.cli.main import app; "
        f"app(['query', {str(built / 'music.kg')!r}, 'ASK {{}}'], standalone_mode=False); "
        "print({'numpy', 'numba', 'rdflib', 'scipy', 'pyarrow'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "true\nset()\n"
