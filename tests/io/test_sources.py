import gzip
import io
import os
import tarfile
import tracemalloc
import zipfile
import zlib
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg import assume_encoding
from midikg.errors import InputError
from midikg.io import archives, sources
from midikg.io.sources import Skipped, SourceFile, find_files, fingerprint
from midikg.midi.notation import MIDI_FILES

FILES = {"Bach/a.mid": b"a", "Bach/b #1 100%.MID": b"b", "Faure\u0301/c.midi": b"c"}
CLUTTER = {"__MACOSX/Bach/._a.mid": b"x", "Bach/._a.mid": b"x", "notes.txt": b"x"}
EXPECTED = {"Bach/a.mid": b"a", "Bach/b #1 100%.MID": b"b", "Faure\u0301/c.midi": b"c"}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return stream.getvalue()


def tarred(files, compression="gz"):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


def fill(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def found(*inputs):
    """Map each path to its bytes, or to why it was skipped."""
    return {
        it.path: it.cause if isinstance(it, Skipped) else it.data
        for it in find_files(inputs, MIDI_FILES)
    }


def test_a_folder_gives_its_files_in_order_without_clutter(tmp_path):
    assert list(found(fill(tmp_path, CLUTTER | FILES)).items()) == list(EXPECTED.items())


@pytest.mark.parametrize("name", ["a.ZIP", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz"])
def test_an_archive_gives_what_its_folder_would(tmp_path, name):
    files = CLUTTER | FILES
    fill(tmp_path, {name: zipped(files) if name == "a.ZIP" else tarred(files, name[6:])})
    assert found(tmp_path / name) == EXPECTED
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_named_file_is_taken_whatever_its_suffix(tmp_path):
    fill(tmp_path, {"song": b"s"})
    assert list(find_files([tmp_path / "song"], MIDI_FILES)) == [SourceFile("song", b"s", "song")]


def test_a_missing_input_is_reported_before_any_file_is_read(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        next(find_files([fill(tmp_path, FILES), tmp_path / "nowhere"], MIDI_FILES))


def test_links_and_pipes_do_no_harm(tmp_path):
    top = fill(tmp_path / "top", FILES)
    fill(tmp_path, {"elsewhere/d.mid": b"d", "sibling.mid": b"s"})
    (top / "Bach/loop").symlink_to(top)
    (top / "up").symlink_to(tmp_path)
    (top / "Alias").symlink_to(top / "Bach")
    (top / "more").symlink_to(tmp_path / "elsewhere")
    (top / "self.mid").symlink_to("self.mid")
    os.mkfifo(top / "pipe.mid")
    result = found(top)
    assert "symbolic links" in result.pop("self.mid")
    assert result == EXPECTED | {"more/d.mid": b"d"}


def test_names_that_are_not_utf8_stay_distinct(tmp_path):
    files = {os.fsdecode(b"caf\xe9.mid"): b"1", os.fsdecode(b"caf\xe8.mid"): b"2"}
    fill(tmp_path, {"a.tgz": tarred(files)})
    expected = {"caf%E9.mid": b"1", "caf%E8.mid": b"2"}
    assert found(fill(tmp_path / "folder", files)) == found(tmp_path / "a.tgz") == expected


def test_utf8_names_are_understood_in_a_zip_that_does_not_declare_them(tmp_path):
    fill(tmp_path, {"a.zip": zipped({"FaurXX.mid": b"f"}).replace(b"XX", "é".encode())})
    assert found(tmp_path / "a.zip") == {"Fauré.mid": b"f"}


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tgz", tarred)])
def test_member_names_cannot_leave_the_archive(tmp_path, name, pack):
    fill(tmp_path, {name: pack({"../../a.mid": b"a", "/b.mid": b"b", "C:\\x\\c.mid": b"c"})})
    assert found(tmp_path / name) == {"a.mid": b"a", "b.mid": b"b", "x/c.mid": b"c"}


def test_archives_nest_up_to_the_limit(tmp_path):
    third = zipped({"deep.mid": b"d", "4.zip": zipped({"deeper.mid": b"e"})})
    result = found(fill(tmp_path, {"1.zip": zipped({"2.tgz": tarred({"3.zip": third})})}))
    assert result.pop("1.zip/2.tgz/3.zip/deep.mid") == b"d"
    assert "nested over 3" in result.pop("1.zip/2.tgz/3.zip/4.zip")
    assert not result


def test_an_encrypted_or_damaged_member_is_skipped_and_the_rest_is_read(tmp_path):
    data = bytearray(zipped({"a.mid": b"a", "b.mid": b"sound", "c.mid": b"c"}, zipfile.ZIP_STORED))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    fill(tmp_path, {"a.zip": data.replace(b"sound", b"noise")})
    result = found(tmp_path / "a.zip")
    assert "encrypted" in result["a.mid"]
    assert "damaged" in result["b.mid"]
    assert result["c.mid"] == b"c"


@pytest.mark.parametrize("kept_bytes", [1024, 1100, 1600])
def test_a_tar_that_is_cut_short_says_so(tmp_path, kept_bytes):
    fill(tmp_path, {"a.tar": tarred({"a.mid": b"a", "b.mid": b"b" * 900}, "")[:kept_bytes]})
    result = found(tmp_path / "a.tar")
    assert result["a.mid"] == b"a"
    assert "damaged" in result["a.tar"]


@given(st.sampled_from(["a.zip", "a.tar", "a.tar.gz", "a.tar.xz"]), st.randoms())
def test_no_damage_to_an_archive_stops_the_batch(tmp_path_factory, name, random):
    data = bytearray(zipped(FILES) if name == "a.zip" else tarred(FILES, name[6:]))
    for _ in range(3):
        data[random.randrange(min(len(data), 2000))] = random.randrange(256)
    folder = fill(tmp_path_factory.getbasetemp() / "damaged", {name: data, "z.mid": b"z"})
    assert found(folder / name, folder / "z.mid")["z.mid"] == b"z"


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tgz", tarred)])
def test_an_oversized_member_is_skipped_without_being_held(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 2**20)
    fill(tmp_path, {name: pack({"big.mid": bytes(2**24), "small.mid": b"s"})})
    tracemalloc.start()
    result = found(tmp_path / name)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result == {"big.mid": "it is larger than the limit of 1 MiB", "small.mid": b"s"}
    assert peak < 2**21


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tgz", tarred)])
def test_an_archive_that_expands_too_far_is_abandoned(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(archives, "FREE_EXPANSION_BYTES", 0)
    fill(tmp_path, {name: pack({f"{n}.mid": bytes(2**20) for n in range(10)})})
    result = found(tmp_path / name)
    assert "over 200 times" in result[name]
    assert len(result) < 5


def test_the_fingerprint_changes_only_with_the_wanted_files(tmp_path):
    seen = [fingerprint([fill(tmp_path, FILES)], MIDI_FILES)]
    assert fingerprint([fill(tmp_path, CLUTTER)], MIDI_FILES) == seen[0]
    for change in ({"Bach/a.mid": b"longer"}, {"new.zip": zipped(FILES)}):
        seen.append(fingerprint([fill(tmp_path, change)], MIDI_FILES))
    (tmp_path / "Bach").rename(tmp_path / "JSB")
    assert len({*seen, fingerprint([tmp_path], MIDI_FILES)}) == 4


@pytest.mark.parametrize("kind", ["folder", "a.zip", "a.tar.gz"])
def test_midi_is_found_under_any_name_and_other_files_are_counted(tmp_path, kind):
    data = b"MThd" + bytes(20)
    files = {"Op. 1": data, "b.mid.gz": gzip.compress(data), "c.txt": b"c", "d.txt": b"", "e": b"e"}
    packed = {"a.zip": zipped(files), "a.tar.gz": tarred(files)}
    top = fill(tmp_path, files) if kind == "folder" else fill(tmp_path, packed) / kind
    others = Counter()
    found = {file.path: file.data for file in find_files([top], MIDI_FILES, others)}
    assert found == {"Op. 1": data, "b.mid.gz": data}
    assert others == {".txt": 2, "": 1}


def zip_from_windows(tmp_path, names, encoding, *, unicode_field=False):
    """zipfile writes only UTF-8 names, so each is put in place of a stand-in."""
    stream, stand_ins = io.BytesIO(), {}
    with zipfile.ZipFile(stream, "w") as archive:
        for letter, name in zip("XYZ", names, strict=False):
            raw = name.encode(encoding, "replace")
            entry = zipfile.ZipInfo(letter * len(raw))
            if unicode_field:
                field = b"\1" + zlib.crc32(raw).to_bytes(4, "little") + name.encode()
                entry.extra = b"up" + len(field).to_bytes(2, "little") + field
            archive.writestr(entry, b"m")
            stand_ins[entry.filename.encode()] = raw
    data = stream.getvalue()
    for stand_in, raw in stand_ins.items():
        data = data.replace(stand_in, raw)
    return list(find_files([fill(tmp_path, {"w.zip": data}) / "w.zip"], MIDI_FILES))


@pytest.mark.parametrize(
    ("encoding", "names", "unicode_field"),
    [
        ("cp932", ["ソナタ/十番.mid", "ソナタ/表.mid"], False),
        ("cp866", ["Чайковский/Вальс.mid"], False),
        ("gbk", ["民歌/茉莉花.mid"], False),
        ("cp850", ["Fauré/Après un rêve.mid", "Händel/Largo.mid"], False),
        ("cp437", ["Dvořák/Largo.mid", "Римский-Корсаков/Шмель.mid"], True),
    ],
)
def test_names_in_a_zip_from_windows_are_as_typed(tmp_path, encoding, names, unicode_field):
    found = zip_from_windows(tmp_path, names, encoding, unicode_field=unicode_field)
    assert [file.path for file in found] == names


def test_unclear_names_in_a_zip_wait_for_their_encoding(tmp_path):
    names = ["Dvořák/Largo.mid"]
    [skipped] = zip_from_windows(tmp_path, names, "cp852")
    assert "--zip-encoding cp852" in skipped.cause
    with assume_encoding(zip_names="cp852"):
        assert [file.path for file in zip_from_windows(tmp_path, names, "cp852")] == names
