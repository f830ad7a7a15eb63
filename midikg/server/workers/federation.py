"""Finding SERVICE in a query, which Oxigraph has no switch to forbid.

No second lexer is trusted to agree with Oxigraph's. Instead every "service" in the text becomes a
word that it does not hold yet. Names and strings stay valid under that renaming and the keyword
does not, so if the renamed query parses, the real one calls no service.
"""

import random
import re
import string

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.kg.sparql import syntax_error
from midikg.ontology.namespaces import PREFIXES

_WORD = re.compile("service", re.IGNORECASE | re.ASCII)
# No query can end like this, so a text that does is parsed and never run.
_UNFINISHABLE = "\n`"


class ServiceRefusedError(InputError):
    """The query would make the server fetch from another address."""


def refuse_service(query: str) -> None:
    """Return only if running `query` cannot call a service."""
    if not _WORD.search(query):
        return
    renamed = _renamed(query)
    if (error := _syntax_error(renamed)) is None:
        return
    if _position(renamed + _UNFINISHABLE) != _position(query + _UNFINISHABLE):
        raise ServiceRefusedError("SERVICE is not allowed here; this endpoint queries only itself")
    raise syntax_error(query, error)


def _renamed(query: str) -> str:
    word, folded = "", query.lower()
    while word in folded:
        word = "s" + "".join(random.choices(string.ascii_lowercase, k=6))

    def in_same_case(found: re.Match[str]) -> str:
        pairs = zip(found[0], word, strict=True)
        return "".join(new.upper() if old.isupper() else new for old, new in pairs)

    return _WORD.sub(in_same_case, query)


def _syntax_error(query: str) -> SyntaxError | None:
    try:
        ox.Store().query(query, prefixes=PREFIXES)
    except SyntaxError as error:
        return error
    return None


def _position(broken: str) -> str:
    return str(_syntax_error(broken)).partition(": ")[0]
