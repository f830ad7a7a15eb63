import pyoxigraph as ox
import pytest

from midikg import Project
from midikg.mappings.events.vocabulary import META_CLASSES
from midikg.steps.ontology_files import ontology_turtle
from tests.analysis.versions.arranging import medley, tune
from tests.charts import POP, band, midi
from tests.midi.smf import ODDITIES, TWO_NOTES, meta, smf
from tests.songs import song
from tests.worded import VERSE, worded

WORKS = """iri,title,composer,genre,key,casting
http://example.org/846,"Prelude and Fugue in C major, BWV 846",Johann Sebastian Bach,fugue,C major,piano
http://example.org/1007,"Cello Suite no. 1 in G major, BWV 1007",Johann Sebastian Bach,suite,G major,cello
http://example.org/270,"Befiehl du deine Wege, BWV 270",Johann Sebastian Bach,chorale,,
http://example.org/271,"Befiehl du deine Wege, BWV 271",Johann Sebastian Bach,chorale,,
"""  # noqa: E501
LINKED = (
    "Bach BWV 846",
    "Bach BWV 1007 Cello Suite 1 - 2 Allemande",
    "Bach - Befiehl du deine Wege",
)
TUNES = [tune(seed, bars=12) for seed in range(3)]
DAMAGED = (
    *("riff", "long header", "too few tracks", "length long", "truncated", "high data bytes"),
    *("running status", "running after meta", "split sysex", "live messages"),
    *("padded quantities", "unknown meta", "bad signatures", "awkward text", "huge ticks"),
)
EVERY_KIND_OF_EVENT = smf(
    meta(3, b"Piano")
    + meta(1, "Prélude à deux".encode("cp1252"))
    + "".join(meta(kind, b"\1") for kind in META_CLASSES if kind != 0x2F)
    + meta(0x59, b"\xfe\1")
    + "00 a03c10 00 d010"
    + TWO_NOTES
)


@pytest.fixture(scope="session")
def completed(tmp_path_factory):
    """A small project with all layers loaded, in which every feature has left its terms."""
    folder = tmp_path_factory.mktemp("completed")
    files = {name: ODDITIES[name][0] for name in DAMAGED} | {"events": EVERY_KIND_OF_EVENT}
    files |= {name: song("chant", name, bars=1) for name in LINKED}
    files |= {"tune": song("waltz", 99, bars=8), "same tune": song("waltz", 99, bars=8, title="A")}
    files |= {"AB": medley(*TUNES[:2]), "BC": medley(*TUNES[1:]), "A": TUNES[0]}
    files |= {"two keys": midi(band(POP) + [(at + 112, *it) for at, *it in band(POP, shift=1)])}
    notice = "(c) 1997 Quill Music"
    files["sung"] = worded("Sequenced by Peter Quill", notice=notice, sung=VERSE)
    rows = ["path,mood,title,artist,form,creator", "tune.mid,,A tune,The Band,waltz,Ann Lee"]
    for style in ("chant", "march"):
        files |= {f"{style}{seed}": song(style, seed, bars=1 + seed % 2) for seed in range(5)}
        rows += [f"{style}{seed}.mid,{style},,,," for seed in range(1, 5)]
    (folder / "midi").mkdir()
    for name, data in files.items():
        (folder / "midi" / f"{name}.mid").write_bytes(data)
    (folder / "labels.csv").write_text("\n".join(rows))
    (folder / "roles.csv").write_text(
        "path,track,channel,role\ntune.mid,1,0,solo\ntune.mid,1,0,bass\n"
    )
    (folder / "works.csv").write_text(WORKS)

    project = Project(folder / "music.kg", workers=1)
    project.build(
        folder / "midi",
        labels=[folder / "labels.csv", folder / "roles.csv"],
        catalogues=folder / "works.csv",
        targets="mood",
        precision=0.7,
        licence="CC0",
        publisher="A Library",
    )
    project.decide("riff.mid", "mood", "march", "accepted")
    project.decide("events.mid", "mood", "calm", "rejected")
    project.decide("riff.mid", "role", "solo", "accepted", part="0-0")
    project.decide("events.mid", "title", "Events", "accepted")
    project.decide(f"{LINKED[2]}.mid", "", "http://example.org/270", "rejected")
    project.load("notes", "motifs", "chords", "events")
    return project


@pytest.fixture(scope="session")
def exported(completed, tmp_path_factory):
    path = tmp_path_factory.mktemp("exported") / "music.nq"
    completed.export(path, layers="all", doremus=True)
    return path


@pytest.fixture(scope="session")
def quads(exported):
    return list(ox.parse(path=exported))


@pytest.fixture(scope="session")
def ontology():
    store = ox.Store()
    store.load(ontology_turtle(), ox.RdfFormat.TURTLE)
    return store
