"""Running the real program."""

import subprocess
import sys


def command(*arguments):
    return [sys.executable, "-m", "midikg", *map(str, arguments)]


def midikg(*arguments, succeeds=True, **options):
    done = subprocess.run(command(*arguments), capture_output=True, text=True, **options)
    assert (done.returncode == 0) == succeeds, done.stderr
    assert "Traceback" not in done.stderr
    return done
