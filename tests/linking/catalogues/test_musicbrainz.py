import io
import json
import tarfile
from uuid import NAMESPACE_URL, uuid5

import httpx
import pytest

from midikg.errors import InputError, ServiceError
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.catalogues.remote import musicbrainz_dump, service_address
from midikg.linking.catalogues.remote.musicbrainz_client import Client
from midikg.linking.catalogues.remote.musicbrainz_json import work_record
from midikg.linking.jobs import match
from midikg.linking.records import Record
from tests.servers import mock_service


def mbid(name):
    return str(uuid5(NAMESPACE_URL, name))


def artist(name, kind="Person"):
    given, _, surname = name.rpartition(" ")
    return {"id": mbid(name), "name": name, "sort-name": f"{surname}, {given}", "type": kind}


def work(title, composer, *relations, **more):
    composing = {"type": "composer", "direction": "backward", "artist": composer}
    return {"id": mbid(title), "title": title, "relations": [composing, *relations], **more}


def recording(take, released, **more):
    credit = [{"name": "AC/DC", "artist": artist("AC/DC", "Group")}]
    values = {"id": mbid(take), "title": "T.N.T.", "artist-credit": credit}
    return values | {"first-release-date": released, **more}


BACH, SON = artist("Johann Sebastian Bach"), artist("Carl Philipp Emanuel Bach")
CANTATAS = [work(f"Kantate, BWV {number}", BACH) for number in range(1, 151)]
SONG = work("T.N.T.", artist("Angus Young"), type="Song")
TAKES = [
    recording("live", "1974", disambiguation="live"),
    recording("reissue", "2003"),
    recording("original", "1975-12-01"),
]
WANTED = [Record("urn:piece", ("Cantata BWV 140",), ("J.S. Bach",))]


def service(request):
    """Answer as the web service does, in pages that are shorter than asked for."""
    url = httpx.URL(request.target)
    kind, offset = url.path.split("/")[3], int(url.params.get("offset", 0))
    if url.path.endswith(mbid("original")):
        return httpx.Response(200, json={"relations": [{"type": "performance", "work": SONG}]})
    if "query" in url.params:
        hits = {"artist": [artist("Coro Bach", "Choir"), SON, BACH], "recording": TAKES}[kind]
        return httpx.Response(200, json={"count": len(hits), f"{kind}s": hits[offset:][:2]})
    assert url.params["artist"] == BACH["id"]
    return httpx.Response(200, json={"work-count": 150, "works": CANTATAS[offset:][:60]})


def fetch(url, cache, wanted=WANTED):
    return open_catalogue(f"{url}/ws/2/", wanted=wanted, cache_dir=cache).records


def test_all_works_of_the_right_composer_are_fetched_politely(tmp_path, pauses, monkeypatch):
    monkeypatch.setenv("MIDIKG_CONTACT", "ann@example.org")
    monkeypatch.setattr(Client, "_next_request_at", 0.0)
    monkeypatch.setattr("time.monotonic", lambda: 100.0)
    with mock_service(service) as (url, requests):
        assert {it.label for it in fetch(url, tmp_path)} == {it["title"] for it in CANTATAS}
    assert pauses[1:] == [1.0] * (len(requests) - 1)
    for request in requests:
        assert request.headers["User-Agent"].startswith("midikg/")
        assert "ann@example.org" in request.headers["User-Agent"]
        assert httpx.URL(request.target).params["fmt"] == "json"


def test_a_song_links_to_its_original_recording_and_its_work(tmp_path):
    (tmp_path / "songs.csv").write_text("title,artist\nT.N.T.,AC/DC\n")
    with mock_service(service) as (url, requests):
        result = match(tmp_path / "songs.csv", f"{url}/ws/2", cache=tmp_path)
    assert {link.target for link in result.links} == {
        f"https://musicbrainz.org/recording/{mbid('original')}",
        f"https://musicbrainz.org/work/{SONG['id']}",
    }
    assert r'artist:"ac\/dc"' in httpx.URL(requests[0].target).params["query"]


def test_a_song_without_a_recording_is_searched_for_by_its_title_alone(tmp_path):
    def answer(request):
        url = httpx.URL(request.target)
        kind = url.path.split("/")[3]
        hits = [SONG] if kind == "work" and "artist" not in url.params["query"] else []
        return httpx.Response(200, json={"count": len(hits), f"{kind}s": hits})

    with mock_service(answer) as (url, _):
        records = fetch(url, tmp_path, [Record("urn:piece", ("downloads/T.N.T..mid",))])
    assert [record.composers for record in records] == [("Angus Young",)]


def test_a_deleted_artist_is_passed_over(tmp_path):
    deleted = BACH | {"id": mbid("deleted")}

    def answer(request):
        if "query" in request.target:
            return httpx.Response(200, json={"count": 2, "artists": [deleted, BACH]})
        return httpx.Response(404) if deleted["id"] in request.target else service(request)

    with mock_service(answer) as (url, _):
        found = open_catalogue(f"{url}/ws/2/", wanted=WANTED, cache_dir=tmp_path)
    assert len(found.records) == 150
    assert [(it.iris[0][-36:], it.kind) for it in found.people] == [(BACH["id"], "person")]


def test_a_title_stays_text_in_the_query(tmp_path):
    wanted = [Record("urn:piece", ('Why?" OR *:* \\ &fmt=xml',), artists=("AC/DC",))]
    with mock_service(service) as (url, requests):
        fetch(url, tmp_path, wanted)
    query = httpx.URL(requests[0].target).params["query"]
    assert query.startswith(r'(recording:"why\?\" or \*\:\* \\ \&fmt=xml") AND ')


def test_a_busy_service_is_waited_for_and_a_stopped_job_resumes(tmp_path, pauses):
    failures = [httpx.Response(503)] * 5 + [httpx.Response(429, headers={"Retry-After": "30"})]

    def answer(request):
        return failures.pop() if "offset=60" in request.target and failures else service(request)

    with mock_service(answer) as (url, requests):
        with pytest.raises(ServiceError, match="resume"):
            fetch(url, tmp_path)
        assert [wait for wait in pauses if wait > 1.5] == [30, 2, 4, 8, 16]
        requests.clear()
        assert len(fetch(url, tmp_path)) == 150
        assert [httpx.URL(it.target).params["offset"] for it in requests] == ["60", "120"]


def test_a_listing_that_stops_early_is_not_taken_as_complete(tmp_path):
    def answer(request):
        empty = httpx.Response(200, json={"work-count": 150, "works": []})
        return empty if "offset=120" in request.target else service(request)

    with mock_service(answer) as (url, _), pytest.raises(ServiceError, match="120 of 150"):
        fetch(url, tmp_path)


def test_only_a_named_service_is_remote(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert service_address("works.csv") is None
    assert service_address("MusicBrainz") == "https://musicbrainz.org/ws/2/"
    (tmp_path / "doremus").mkdir()
    assert service_address("doremus") is None


def test_a_work_brings_its_number_key_parent_and_a_latin_composer():
    composer = {"id": mbid("p"), "name": "Пётр Чайковский", "sort-name": "Tchaikovsky, Pyotr"}
    relations = [
        {"type": "parts", "direction": "backward", "work": {"id": mbid("whole")}},
        {"type": "parts", "direction": "forward", "work": {"id": mbid("part")}},
        {
            "type": "part of",
            "series": {"type": "Catalogue"},
            "attribute-values": {"number": "op. 6"},
        },
        {"type": "part of", "series": {"type": "Award"}, "attribute-values": {"number": "1990"}},
        {"type": "lyricist", "artist": artist("Lev Mei")},
    ]
    key = [{"type": "Key", "value": "D-flat major"}]
    record = work_record(work("Romance", composer, *relations, attributes=key))
    assert (record.composers, record.keys) == (("Tchaikovsky, Pyotr",), ("D-flat major",))
    assert record.catalogue_numbers == ("op. 6",)
    assert record.parent.endswith(mbid("whole"))


def dump(path, member, entities):
    data = "".join(json.dumps(entity) + "\n" for entity in entities).encode()
    with tarfile.open(path, "w:xz") as archive:
        for name, content in (("README", b"about"), (member, data)):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return str(path)


def test_a_large_dump_keeps_only_what_may_match(tmp_path, monkeypatch):
    source = dump(tmp_path / "work.tar.xz", "mbdump/work", [SONG, *CANTATAS])
    assert len(open_catalogue(source, wanted=WANTED).records) == 151
    monkeypatch.setattr(musicbrainz_dump, "MAX_BYTES_KEPT_WHOLE", 0)
    assert len(open_catalogue(source, wanted=WANTED).records) == 150


def test_a_dump_of_recordings_gives_the_original_take(tmp_path):
    (record,) = open_catalogue(dump(tmp_path / "r.tar.xz", "mbdump/recording", TAKES)).records
    assert record.id.endswith(mbid("original"))


def release(title, date, take, **more):
    performed = {"type": "performance", "work": {"id": SONG["id"], "title": "T.N.T."}}
    track = {"recording": {"id": mbid(take), "title": "T.N.T.", "relations": [performed]}}
    values = {"id": mbid(title), "title": title, "date": date, "media": [{"tracks": [track]}]}
    return values | {"artist-credit": TAKES[0]["artist-credit"], **more}


@pytest.mark.parametrize("most_bytes", [0, 2**20])
def test_the_release_dump_gives_a_songs_first_recording_and_its_work(
    tmp_path, monkeypatch, most_bytes
):
    monkeypatch.setattr(musicbrainz_dump, "MAX_BYTES_KEPT_WHOLE", most_bytes)
    releases = [
        release("Best of", "1990", "studio"),
        release("Alive", "1974", "gig", **{"release-group": {"secondary-types": ["Live"]}}),
        release("High Voltage", "1976", "studio"),
    ]
    source = dump(tmp_path / "release.tar.xz", "mbdump/release", releases)
    wanted = [Record("urn:piece", ("TNT",), artists=("AC/DC",))]

    found = open_catalogue(source, wanted=wanted)

    assert [(it.id[-36:], it.artists, it.album) for it in found.records] == [
        (SONG["id"], ("AC/DC",), ""),
        (mbid("studio"), ("AC/DC",), "High Voltage"),
    ]
    assert [(it.names, it.kind) for it in found.people] == [(("AC/DC",), "group")]


def test_a_dump_without_released_songs_names_the_one_that_has_them(tmp_path, caplog):
    wanted = [Record("urn:piece", ("TNT",), artists=("AC/DC",))]
    open_catalogue(dump(tmp_path / "work.tar.xz", "mbdump/work", [SONG]), wanted=wanted)
    assert "release.tar.xz" in caplog.text


def test_a_wrong_or_damaged_dump_is_refused(tmp_path):
    path = tmp_path / "work.tar.xz"
    with pytest.raises(InputError, match="lacks mbdump/work"):
        open_catalogue(dump(path, "mbdump/artist", [BACH]))
    with pytest.raises(InputError, match="line 2"):
        open_catalogue(dump(path, "mbdump/work", [SONG, BACH]))
    dump(path, "mbdump/work", CANTATAS)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="cut short"):
        open_catalogue(str(path))


def test_recorded_responses_link_a_song_and_describe_works(corpora, tmp_path):
    folder = corpora / "linking/musicbrainz-responses"

    def recorded(pattern):
        return json.loads(next(folder.glob(pattern)).read_bytes())

    def replay(request):
        url = httpx.URL(request.target)
        if url.path == "/ws/2/recording":
            answer = recorded("musicbrainz_rs/search/recording/we_will_rock_you*")
            # Only the first page was recorded.
            return httpx.Response(200, json=answer | {"count": len(answer["recordings"])})
        if url.path == "/ws/2/work":
            return httpx.Response(200, json=recorded("musicbrainz_rs/search/work/*"))
        return httpx.Response(404)

    (tmp_path / "songs.csv").write_text("path\nQueen/We Will Rock You.1.mid\nFrozen Fred.mid\n")
    with mock_service(replay) as (url, _):
        links = match(tmp_path / "songs.csv", f"{url}/ws/2/", cache=tmp_path).links
    assert (links[0].target_label, links[0].facts["artist"]) == ("We Will Rock You", ("Queen",))

    symphony = work_record(recorded("musicbrainz_rs/lookup/work/c1b0*"))
    assert (symphony.catalogue_numbers, symphony.keys) == (("op. 68",), ("C minor",))
    tango = work_record(recorded("exbrainz/browse-works.json")["works"][0])
    assert tango.composers == ("Antonio Sureda",)
    records = open_catalogue(str(folder / "json-dump-recording-sample.jsonl")).records
    album = tmp_path / "release.jsonl"
    album.write_text(json.dumps(recorded("picard/release.json")))
    first = open_catalogue(album).records[0]
    assert (first.label, first.artists) == ("Speak to Me", ("Pink Floyd",))
    assert (len(records), records[0].label, records[0].artists) == (10, "Suck", ("Pigface",))
