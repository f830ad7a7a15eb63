"""A piece: its page, its file, its notes to play, and the reasons for a prediction."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from midikg.analysis.analysers import HARMONY, LYRICS, TIMING
from midikg.analysis.harmony.tonality import chord_rows, key_rows
from midikg.errors import ProjectError
from midikg.midi.notation import MIDI_SUFFIXES, NOTATION_SUFFIXES
from midikg.model.claims import PieceId
from midikg.ontology.namespaces import PIECE
from midikg.server.descriptions import rdf_response, resource_triples, wanted_syntax
from midikg.server.listing import Listing
from midikg.server.media import attachment
from midikg.server.pages.questions import parts_of, questions_about
from midikg.server.pages.rendering import render
from midikg.server.palette import ROLE_COLOURS, chord_symbol
from midikg.server.site import site_of
from midikg.server.workers.child import Reply
from midikg.steps.deciding import state_of
from midikg.steps.explaining import explain
from midikg.steps.versions import known_relatives

_SIMILAR_PIECES = 8
_SCORE_ENDING = re.compile(f"(?:{'|'.join(map(re.escape, NOTATION_SUFFIXES))})(?:#(\\d+))?$", re.I)


def asked_piece(request: Request) -> tuple[Listing, PieceId]:
    listing, piece = site_of(request).listing(), request.path_params["piece"]
    if piece not in listing.paths:
        raise HTTPException(404, "this collection has no such piece")
    return listing, piece


def about_piece(listing: Listing, piece: PieceId) -> dict[str, Any]:
    """Return what the piece's page and the review desk both show."""
    collection = listing.collection
    group: Sequence[PieceId] = collection.versions.group_of.get(piece, ())
    return {
        "piece": piece,
        "summary": collection.pieces[piece],
        "lyrics": collection.analysis(LYRICS)[piece].text,
        "timing": collection.analysis(TIMING)[piece],
        "questions": questions_about(collection, piece, listing.findings.get(piece, ())),
        "parts": parts_of(collection, piece),
        "relatives": known_relatives(collection, PIECE + piece, aligned=False),
        "group": group,
        "seen": state_of(collection, [piece]),
        "seen_of_group": state_of(collection, group),
    }


def page(request: Request) -> Response:
    site, (listing, piece) = site_of(request), asked_piece(request)
    if syntax := wanted_syntax(request, or_html=True):
        return rdf_response(site, resource_triples(site, PIECE + piece), syntax)
    try:
        found = site.project.similar(PIECE + piece, _SIMILAR_PIECES)
        similar = [it.piece.removeprefix(PIECE) for it in found if not it.version]
    except ProjectError:
        similar = None
    shown = about_piece(listing, piece)
    return render(request, "piece.html", listing, iri=PIECE + piece, similar=similar, **shown)


def midi_name(path: str) -> str:
    """Return a name for a piece's bytes, which are MIDI whatever it was added as.

    >>> midi_name("a/tune.KAR"), midi_name("bwv1.mxl"), midi_name("reels.abc#3")
    ('tune.KAR', 'bwv1.mid', 'reels-3.mid')
    """
    name = PurePosixPath(path).name.removesuffix(".gz")
    name = _SCORE_ENDING.sub(lambda ending: f"-{ending[1]}" if ending[1] else "", name)
    return name if name.lower().endswith(MIDI_SUFFIXES) else name + ".mid"


def download(request: Request) -> Response:
    listing, piece = asked_piece(request)
    headers = attachment(midi_name(listing.paths[piece][0]))
    return Response(listing.collection.source(piece), 200, headers, "audio/midi")


async def from_file(request: Request, listing: Listing, piece: PieceId, **job: object) -> Reply:
    """Have a worker read a piece's file, which may be large."""
    collection = listing.collection
    data = await run_in_threadpool(collection.source, piece)
    encoding = await run_in_threadpool(collection.encoding, piece)
    return await site_of(request).scores.run(data, {"encoding": encoding, **job})


async def music(request: Request) -> Response:
    """Answer with all that the player needs."""
    listing, piece = await run_in_threadpool(asked_piece, request)
    known = await run_in_threadpool(_known_music, listing, piece)
    reply = await from_file(request, listing, piece, job="music", known=known)
    return Response(reply.body, reply.status, media_type=reply.media_type)


def _known_music(listing: Listing, piece: PieceId) -> dict[str, Any]:
    parts = [
        {
            "key": it.question.part,
            "name": it.instruments,
            "role": it.role,
            "colour": ROLE_COLOURS[it.role],
        }
        for it in parts_of(listing.collection, piece)
    ]
    harmony = listing.collection.analysis(HARMONY)[piece]
    lanes = {
        "keys": [(it.start_s, it.key) for it in key_rows(harmony)],
        "chords": [(it.start_s, chord_symbol(it.chord)) for it in chord_rows(harmony)],
    }
    return {"title": listing.title(piece), "parts": parts, "lanes": lanes}


def why(request: Request) -> Response:
    (listing, piece), asked = asked_piece(request), request.query_params
    field, value = asked.get("field"), asked.get("value") or None
    explanations = explain(listing.as_built, PIECE + piece, field, value)
    return render(request, "why.html", listing, piece=piece, explanations=explanations)
