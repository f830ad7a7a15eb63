"""Single files, without a project: inspect MIDI, turn it into RDF, and turn that back."""

import codecs
import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from midikg.analysis.harmony.reading import read_harmony
from midikg.analysis.harmony.tonality import Chord, KeySpan, chord_rows, key_rows, tonality_of
from midikg.analysis.timing import find_timing
from midikg.errors import InputError, LimitError
from midikg.io.sources import unzipped
from midikg.io.threads import own_threads
from midikg.midi.damage import Damage
from midikg.midi.events import MAX_FILE_BYTES
from midikg.midi.notation import is_notation, notation_to_midi
from midikg.midi.score import Part, Score, read
from midikg.ontology.namespaces import PIECE
from midikg.reports import Rows

if TYPE_CHECKING:
    import mido
    import rdflib

FilePath: TypeAlias = str | os.PathLike[str]
MidiSource: TypeAlias = "FilePath | bytes | mido.MidiFile | Score"
RdfSource: TypeAlias = "FilePath | bytes | rdflib.Graph"


@dataclass(frozen=True, slots=True)
class Inspection:
    """What a MIDI file holds. `notes` and `events` are counts.

    `key` is the main key, and `key_confidence` the chance that it is right; `keys` are the keys in
    order. `timing` is "sequenced" or "free". `tempo_bpm` and `metre` are the main ones, with their
    shares of the seconds, or None if the file does not really state one. `tempos_bpm` and
    `time_signatures` list whatever its events set.
    """

    md5: str
    notes: int
    duration_s: float
    warnings: tuple[Damage, ...]
    format: int
    tracks: int
    events: int
    ticks_per_beat: float
    title: str | None
    key: str | None
    tempos_bpm: tuple[float, ...]
    time_signatures: tuple[str, ...]
    parts: tuple[Part, ...]
    texts: tuple[str, ...]
    key_confidence: float | None
    keys: tuple[KeySpan, ...]
    progressions: tuple[str, ...]
    timing: str | None
    tempo_bpm: float | None
    tempo_share: float | None
    metre: str | None
    metre_share: float | None

    @property
    def piece(self) -> str:
        """The IRI that the file has in any project."""
        return PIECE + self.md5


def load(source: MidiSource, *, strict: bool = False, encoding: str | None = None) -> Score:
    """Read a MIDI file into a `Score`, whose `notes` are NumPy columns in order of onset.

    Parameters
    ----------
    source
        A path, the bytes of a MIDI file, or a `mido.MidiFile`. A path may also name one piece in
        MusicXML, kern or ABC.
    strict
        Refuse a damaged file, which is otherwise read as far as it can be.
    encoding
        The encoding of the file's text, which is otherwise detected.

    Raises
    ------
    InputError
        If the file cannot be read.
    """
    if isinstance(source, Score):
        if not strict and encoding is None:
            return source
        source = source.data
    if not isinstance(source, str | os.PathLike):
        return read(source, strict=strict, encoding=encoding)
    with _naming(source):
        with Path(source).open("rb") as stream:
            data = unzipped(os.fspath(source), stream.read(MAX_FILE_BYTES + 1))
        if is_notation(os.fspath(source)):
            (_, data), *others = notation_to_midi(Path(source).name, data)
            if others:
                raise InputError("it holds several tunes; add it to a project, or split it")
        return read(data, strict=strict, encoding=encoding)


def inspect(source: MidiSource, *, strict: bool = False, encoding: str | None = None) -> Inspection:
    """Summarise a MIDI file: its parts, keys, tempo, metre, text and any damage.

    The parameters and the errors are those of `load`.
    """
    score = load(source, strict=strict, encoding=encoding)
    timing = find_timing(score)
    harmony = read_harmony(score, timing)
    tonality = tonality_of(score, harmony)
    return Inspection(
        md5=score.md5,
        notes=len(score.notes),
        duration_s=round(score.duration_s, 6),
        warnings=score.warnings,
        format=score.format,
        tracks=score.track_count,
        events=len(score.file.events),
        ticks_per_beat=score.ticks_per_beat,
        title=score.title,
        key=tonality.key,
        tempos_bpm=tuple(dict.fromkeys(round(6e7 / tempo, 2) for _, tempo in score.tempos)),
        time_signatures=tuple(dict.fromkeys(f"{n}/{d}" for _, n, d in score.time_signatures)),
        parts=tuple(score.parts),
        texts=score.texts,
        key_confidence=tonality.confidence if tonality.key else None,
        keys=tuple(key_rows(harmony)),
        progressions=tuple(tonality.progressions),
        timing=timing.kind,
        tempo_bpm=timing.tempo_bpm,
        tempo_share=timing.tempo_share,
        metre=timing.metre,
        metre_share=timing.metre_share,
    )


def chords(source: MidiSource, *, strict: bool = False) -> Rows[Chord]:
    """Return the chords of a MIDI file, end to end from its start to its last pitched note.

    The parameters and the errors are those of `load`.

    Returns
    -------
    Rows with `start_beat` and `end_beat` in quarter notes from tick 0, `start_s` and `end_s`, the
    `chord` as a Harte label ("N" for none), its Roman `numeral` in the `key` at that place, and a
    `confidence`. A file without pitched notes has no rows.
    """
    return Rows(Chord, chord_rows(read_harmony(load(source, strict=strict))))


def to_rdf(
    source: MidiSource, *, strict: bool = False, encoding: str | None = None
) -> "rdflib.Graph":
    """Return every event of a MIDI file as MIDI Linked Data. For files, `write_rdf` is quicker.

    The parameters and the errors are those of `load`.
    """
    from midikg.kg.syntax import to_rdflib
    from midikg.mappings.events import event_triples

    return to_rdflib(event_triples(load(source, strict=strict, encoding=encoding)))


@own_threads()
def write_rdf(
    sources: "MidiSource | Iterable[MidiSource | tuple[str, MidiSource]]",
    path: FilePath,
    *,
    strict: bool = False,
    encoding: str | None = None,
) -> list[str]:
    """Stream one or many MIDI files into one RDF file, and return the IRI of each piece.

    Parameters
    ----------
    sources
        What `load` takes, or many of those. Identical files are written once. A source in a pair
        `(name, source)` gets that name as its `mk:path`.
    path
        Its extension chooses the syntax: .ttl, .trig, .nt, .nq, .jsonld or .rdf, perhaps .gz.
    strict, encoding
        As for `load`.

    Raises
    ------
    InputError
        If a source cannot be read, or is the output too.
    """
    import pyoxigraph as ox

    from midikg.io.atomic import writing
    from midikg.io.outputs import check_outputs
    from midikg.kg import syntax
    from midikg.mappings.core import file_lines
    from midikg.mappings.events.triples import event_triples, turtle_preamble

    # A mido.MidiFile is iterable too, over its messages.
    is_one = isinstance(sources, str | bytes | os.PathLike | Score) or hasattr(sources, "tracks")
    turtle = syntax.syntax_of(path) == ox.RdfFormat.TURTLE
    written: dict[str, None] = {}
    check_outputs([path])

    def chunks(each: Any) -> Iterator[bytes]:
        for item in each:
            name, source = item if isinstance(item, tuple) else (None, item)
            if isinstance(source, str | os.PathLike):
                check_outputs([path], [source])
            score = load(source, strict=strict, encoding=encoding)
            if score.md5 not in written:
                written[score.md5] = None
                yield from event_triples(score, turtle=turtle)
            if name:
                yield "".join(file_lines(score.md5, [name])).encode()
        if not written:
            raise InputError(f"there is no MIDI to write to {path}")

    triples = chunks([sources] if is_one else sources)
    if turtle:
        with writing(path) as stream:
            stream.write(turtle_preamble())
            stream.writelines(triples)
    else:
        syntax.write_rdf(path, {None: triples})
    return [PIECE + md5 for md5 in written]


def to_midi_files(
    rdf: RdfSource, *, piece: str = "", on_error: Callable[[InputError], None] | None = None
) -> dict[str, bytes]:
    """Rebuild every piece in some RDF, and return the bytes of each by its IRI.

    Parameters
    ----------
    rdf
        A path, an rdflib graph, or the bytes of Turtle, TriG or N-Triples.
    piece
        Rebuild only the piece with this IRI or MD5.
    on_error
        Is given the error of each faulty piece, which then does not stop the others.

    Raises
    ------
    InputError
        If the RDF holds no piece, or an event lacks a value or has an impossible one.
    """
    from midikg.kg.syntax import read_rdf
    from midikg.mappings.events.rebuild import rebuild

    # IRIs are only names here, and checking them is slow.
    if isinstance(rdf, str | os.PathLike):
        triples: Iterator[Any] = read_rdf(rdf, lenient=True)
    else:
        triples = _parse(rdf) if isinstance(rdf, bytes) else _from_rdflib(rdf)
    try:
        return rebuild(triples, piece=piece, on_error=on_error)
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise LimitError("a literal in the RDF is longer than the limit of 16 MiB") from error


def to_midi_bytes(rdf: RdfSource, *, piece: str = "") -> bytes:
    """Rebuild the one piece in some RDF. Unedited, these are the bytes of the original file.

    As `to_midi_files`, but several pieces are an `InputError` unless `piece` chooses one.
    """
    data, *others = to_midi_files(rdf, piece=piece).values()
    if others:
        raise InputError(f"the RDF holds {len(others) + 1} pieces; choose one by its MD5")
    return data


def to_midi(rdf: RdfSource, *, piece: str = "") -> "mido.MidiFile":
    """As `to_midi_bytes`, but return a `mido.MidiFile`, without the damage that mido refuses."""
    return as_mido(to_midi_bytes(rdf, piece=piece))


def as_mido(data: bytes) -> "mido.MidiFile":
    """Open any readable file in mido, leaving out the damage that mido would refuse."""
    import mido

    from midikg.midi.writer import repair

    plain = read(repair(read(data)))
    try:
        file = mido.MidiFile(file=io.BytesIO(plain.data))
    except OSError as error:
        raise InputError(f"mido refuses this piece ({error}); use to_midi_bytes") from error
    # mido's reader loses the delta time of a meta event that it does not know.
    messages = (message for track in file.tracks for message in track)
    for message, delta in zip(messages, plain.file.events["delta"].tolist(), strict=True):
        if message.time != delta:
            message.time = delta
    return file


@contextmanager
def _naming(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as error:
        raise type(error)(f"cannot read {path}: {error}") from error


def _parse(text: bytes) -> Iterator[Any]:
    import pyoxigraph as ox

    try:
        text = text.removeprefix(codecs.BOM_UTF8)
        yield from ox.parse(text, ox.RdfFormat.TRIG, base_iri="file:///document", lenient=True)
    except SyntaxError as error:
        raise InputError(f"the RDF is not valid Turtle, TriG or N-Triples: {error.msg}") from error


def _from_rdflib(graph: "rdflib.Graph") -> Iterator[Any]:
    from types import SimpleNamespace

    import rdflib

    every = (None, None, None)
    for terms in graph.quads() if isinstance(graph, rdflib.Dataset) else graph.triples(every):
        subject, predicate, value = (SimpleNamespace(value=str(term)) for term in terms[:3])
        yield SimpleNamespace(subject=subject, predicate=predicate, object=value)
