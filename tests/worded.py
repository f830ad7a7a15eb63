"""Small MIDI files with text in them."""

import io

import mido

from midikg.midi.score import read
from tests.songs import song

TITLES = (
    *("Paper Lanterns", "The Long Way Round", "Winter in the Harbour", "Waiting for the Ferry"),
    *("Nobody Told the Rain", "A Letter from Home", "Dancing on the Pier", "Until the Morning"),
    *("Shadows on the Wall", "You Never Came Back", "The Last Train South", "Rivers of Gold"),
)
ARTISTS = ("Mira Voss", "Tom Harlan", "Lena Marsh", "Carl Whitley", "Nora Quinn", "Paul Denning")
VERSE = ("\\Pa", "per ", "lan", "terns ", "/on ", "the ", "bay", "\\Drift", "ing ", "a", "way")


def worded(*names, title=None, notice=None, text=(), sung=(), kind="text", seed=0, music=None):
    """Return a song with silent tracks of these `names`, and syllables half a second apart."""
    midi = mido.MidiFile(file=io.BytesIO(music or song("blues", seed, title=title, bars=4)))
    if not music:
        midi.tracks[0].append(mido.MetaMessage("set_tempo", tempo=500_000))
    if notice:
        midi.tracks[0].append(mido.MetaMessage("copyright", text=notice))
    words = [mido.MetaMessage("text", text=line) for line in text]
    words += [mido.MetaMessage(kind, text=syllable, time=480) for syllable in sung]
    midi.tracks += [mido.MidiTrack(words)] if words else []
    midi.tracks += [mido.MidiTrack([mido.MetaMessage("track_name", name=name)]) for name in names]
    stream = io.BytesIO()
    midi.save(file=stream)
    return stream.getvalue()


def karaoke(title, artist, *names, seed=0):
    header = ["@KMIDI KARAOKE FILE", "@LENGL", f"@T{title}", f"@T{artist}"]
    return worded(*names, text=header, sung=VERSE, seed=seed)


def score_with(*names, **parts):
    return read(worded(*names, **parts))
