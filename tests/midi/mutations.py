"""A seeded mutation run: `python -m tests.midi.mutations COUNT`, with NUMBA_BOUNDSCHECK=1."""

import random
import sys

from midikg.convert import inspect
from midikg.errors import InputError
from midikg.mappings.events import event_triples
from midikg.midi.score import read
from midikg.midi.writer import encode, repair
from tests.midi.smf import ODDITIES, mutate
from tests.songs import song


def run(count):
    chance = random.Random(0)
    seeds = [data for data, *_ in ODDITIES.values()] + [song(bars=2)]
    readable = 0
    for number in range(count):
        data = mutate(chance.choice(seeds), chance)
        try:
            score = read(data)
        except InputError:
            continue
        readable += 1
        assert encode(score.file) == data, data.hex()
        assert (score.notes.end_s >= score.notes.onset_s).all(), data.hex()
        if number % 10 == 0:
            assert inspect(score).notes == len(read(repair(score)).notes), data.hex()
            assert b"".join(event_triples(score)).endswith(b" .\n"), data.hex()
    return readable


if __name__ == "__main__":
    print(run(int(sys.argv[1])))
