"""The IRIs of parts, fields, values and roles."""

from functools import cache, lru_cache

from midikg.midi.names import ROLES
from midikg.model.fields import TITLE, value_key
from midikg.ontology.namespaces import BASE, DCTERMS, MK
from midikg.ontology.terms import minted, minted_property

KNOWN_FIELDS = {
    TITLE: DCTERMS + "title",
    "composer": MK + "composer",
    "artist": MK + "artist",
    "creator": MK + "creator",
    "sequencer": MK + "sequencer",
    "rights": DCTERMS + "rights",
    "genre": MK + "genre",
    "form": MK + "form",
    "key": MK + "key",
    "casting": MK + "casting",
    "instrument_class": MK + "instrumentClass",
}

ROLE_IRIS = {role: MK + role.title().replace("+", "") for role in ROLES}


def part_iri(piece: str, part: str) -> str:
    return f"{BASE}part/{piece}/{part}"


def role_prediction_iri(piece: str, part: str) -> str:
    return f"{BASE}prediction/{piece}/{part}"


@cache
def field_iri(field: str) -> str:
    return KNOWN_FIELDS.get(field) or minted_property("field", field)


@lru_cache(maxsize=1 << 16)
def value_iri(field: str, value: str) -> str:
    return minted("value", field, value_key(field, value))
