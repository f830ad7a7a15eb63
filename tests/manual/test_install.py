import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(
    not os.environ.get("MIDIKG_TEST_INSTALL"), reason="set MIDIKG_TEST_INSTALL=1 to install a wheel"
)


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def test_the_wheel_does_the_main_job_with_core_dependencies_alone(built, tmp_path):
    pip = (tmp_path / "env/bin/python", "-m", "pip", "install", "-c", ROOT / "constraints.txt")
    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, check=True)
    run(sys.executable, "-m", "venv", tmp_path / "env", check=True)
    run(*pip, "--no-compile", *tmp_path.glob("*.whl"), check=True)
    # Permissions do not stop root, but nobody can make a folder where a file stands.
    [package] = tmp_path.glob("env/lib/*/site-packages/midikg")
    assert (package / "server/static/yasgui/yasqe.min.js").is_file()
    for folder in [package, *filter(Path.is_dir, package.rglob("*"))]:
        (folder / "__pycache__").touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": ""}

    def midikg(*arguments):
        return run(tmp_path / "env/bin/midikg", *arguments, cwd=tmp_path, env=environment)

    build = midikg("build", "p.kg", built / "midi", "--labels", built / "labels.csv")
    assert "Predicted genre for 15 pieces" in build.stdout, build.stderr
    assert midikg("query", "p.kg", "ASK { ?part mk:role mk:Bass }").stdout == "true\n"
    assert midikg("export", "p.kg", "-o", "out.ttl").returncode == 0
    assert midikg("ontology", "-o", "ontology.ttl").returncode == 0
    assert list((tmp_path / "cache").rglob("*.nbi"))
    assert 'pip install ".[server]"' in midikg("serve", "p.kg").stderr
