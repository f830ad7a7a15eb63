from midikg.cli.main import run

run()
