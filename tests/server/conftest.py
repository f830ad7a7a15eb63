import csv
import shutil
from itertools import permutations

import pytest

from midikg.embed.settings import Settings
from midikg.ontology.namespaces import ECRM, EFRBROO, MUS, RDFS
from midikg.project import Project
from tests.charts import WALTZ, band, midi
from tests.server.serving import MARKUP, serving
from tests.songs import blend, song
from tests.worded import VERSE, worded

GENRES = {"waltz": "Waltz", "blues": "R&B/Blues", "chant": "Chant|Sacré"}
NAMES = [
    *(f"Chopin {work}" for work in ("Op. 19", "Op. 28 no. 9", "Op. 69", "Op. 90", "op9 Nocturnes")),
    *("Don't Stop", "Lutosławski, Mała suita", "Nørgård", "Trio", "Duo", "Air", "Gigue", "Rondo"),
]

BACH = "http://data.doremus.org/artist/269cec9d-5025-3a8a-b2ef-4f7acb088f2b"
WORKS = [
    ("javascript:alert(1)", "Prelude in C major, BWV 846", "Johann Sebastian Bach"),
    ("https://works.example/1", "Nocturne in E flat major, Op. 9 no. 2", "Frédéric Chopin"),
    ("https://works.example/2", "Nocturne in E flat major, Op. 55 no. 2", "Frédéric Chopin"),
]
WORK = f"""
<%(iri)s> a <{EFRBROO}F22_Self-Contained_Expression> ; <{RDFS}label> "%(title)s" .
[] <{EFRBROO}R17_created> <%(iri)s> ; <{ECRM}P9_consists_of> [
    <{ECRM}P14_carried_out_by> [ <{RDFS}label> "%(composer)s" ] ;
    <{MUS}U31_had_function> <http://data.doremus.org/vocabulary/function/composer> ] .
"""


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Labels with gaps, sure and unsure links and predictions, and markup in every kind of text."""
    folder = tmp_path_factory.mktemp("served")
    files, rows = {}, [("path", "genre", "composer", "title")]
    for style, genre in GENRES.items():
        for seed in range(24):
            files[f"{style}{seed}.mid"] = song(style, seed)
            rows += [(f"{style}{seed}.mid", genre, "", "")] if seed < 21 else []
    files |= {f"odd{seed}.mid": song("etude", seed) for seed in range(4)}
    files["odd0.mid"] = worded(sung=VERSE, music=files["odd0.mid"])
    # Pieces that are half one style and half another give something to review.
    files |= {
        f"blend-{one}-{other}.mid": blend(one, other) for one, other in permutations(GENRES, 2)
    }
    files |= {f"silent-{style}.mid": song(style, bars=0) for style in GENRES}
    files['Dvořák; "<b>.mid'] = song("waltz", 0, title=MARKUP)
    files["minor waltz.mid"] = midi(band(WALTZ, 3), metres=[(0, 3, 4)])
    files["cadences.mid"] = midi(band("C:maj F:maj G:7 " * 8 + "C:maj"))
    files["sure.mid"], files["unsure.mid"] = song("waltz", 50), song("waltz", 51)
    rows += [
        ('Dvořák; "<b>.mid', "Waltz", MARKUP, MARKUP),
        ("sure.mid", "Waltz", "Johann Sebastian Bach", "Prelude in C major, BWV 846"),
        ("unsure.mid", "Waltz", "Frédéric Chopin", "Nocturne in E flat major"),
    ]
    # Names to rank, and more composers than a palette has colours.
    for seed, name in enumerate(NAMES):
        files[f"{name}.mid"] = song("etude", 60 + seed, bars=2)
    rows += [(f"{name}.mid", "", f"Composer {seed}", "") for seed, name in enumerate(NAMES)]
    (folder / "midi").mkdir()
    (folder / "midi" / "reel.abc").write_text("X:1\nM:4/4\nL:1/8\nK:D\nDEFG ABcd|dcBA GFED|\n")
    for name, data in files.items():
        (folder / "midi" / name).write_bytes(data)
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    works = (WORK % {"iri": iri, "title": title, "composer": by} for iri, title, by in WORKS)
    (folder / "works.ttl").write_text("".join(works), "utf-8")
    project = Project(folder / "music.kg", workers=1)
    project.add(folder / "midi", labels=folder / "labels.csv")
    (folder / "people.csv").write_text(f"composer,name\n{BACH},Johann Sebastian Bach\n")
    project.link(folder / "works.ttl", folder / "people.csv")
    project.embed(Settings(dimensions=16, walk_length=10, walks=10, window=3, epochs=1))
    project.complete("genre", precision=0.9)
    return project


@pytest.fixture(scope="session")
def piece(project):
    """Gives the hash of the file with a name."""
    return project.collection().piece_named


@pytest.fixture(scope="session")
def server(project):
    with serving(project.folder) as server:
        yield server


@pytest.fixture(scope="module")
def copy(project, tmp_path_factory):
    """A project that the module's tests may change."""
    return Project(shutil.copytree(project.folder, tmp_path_factory.mktemp("copy") / "music.kg"))
