"""What a project says of itself when it is published."""

import re
from dataclasses import asdict, dataclass, replace
from typing import TypedDict

from midikg.errors import InputError

_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\s<>\"{}|\\^`]+")
_NAME_AND_IRI = re.compile(r"(.*?)\s*<(\w+:[^<>]*)>")
_CREATIVE_COMMONS = re.compile(r"cc-(by(?:-nc)?(?:-sa|-nd)?)-([1-4]\.0|2\.5)")
_LICENCES = {
    **dict.fromkeys(("cc0", "cc0-1.0"), "https://creativecommons.org/publicdomain/zero/1.0/"),
    "odbl-1.0": "https://opendatacommons.org/licenses/odbl/1-0/",
    "odc-by-1.0": "https://opendatacommons.org/licenses/by/1-0/",
    "pddl-1.0": "https://opendatacommons.org/licenses/pddl/1-0/",
    "apache-2.0": "https://www.apache.org/licenses/LICENSE-2.0",
    "mit": "https://opensource.org/license/mit",
}


class DatasetKeywords(TypedDict, total=False):
    """None keeps what the project has, and an empty text clears it."""

    title: str | None
    description: str | None
    licence: str | None
    publisher: str | None
    base: str | None


@dataclass(frozen=True)
class Dataset:
    """A project's title, description, licence (an IRI), publisher and base. Any may be empty."""

    title: str = ""
    description: str = ""
    licence: str = ""
    publisher: str = ""
    base: str = ""

    def given(self, changes: DatasetKeywords) -> "Dataset":
        texts = {name: " ".join(str(it).split()) for name, it in changes.items() if it is not None}
        new = replace(self, **texts)
        return replace(new, licence=new.licence and _licence_iri(new.licence))

    @property
    def is_described(self) -> bool:
        return any(asdict(replace(self, base="")).values())

    @property
    def publisher_name_and_iri(self) -> tuple[str, str]:
        """A publisher is a name, an IRI, or both, as in "A Library <https://example.org/>"."""
        if found := _NAME_AND_IRI.fullmatch(self.publisher):
            return found[1], found[2]
        is_iri = "://" in self.publisher and _IRI.fullmatch(self.publisher)
        return ("", self.publisher) if is_iri else (self.publisher, "")


def _licence_iri(licence: str) -> str:
    if _IRI.fullmatch(licence):
        return licence
    name = licence.lower().replace(" ", "-")
    if found := _CREATIVE_COMMONS.fullmatch(name):
        return f"https://creativecommons.org/licenses/{found[1]}/{found[2]}/"
    if name not in _LICENCES:
        raise InputError(
            f"the licence {licence!r} is not known; give its IRI, or a name such as CC-BY-4.0, "
            "CC-BY-NC-SA-4.0, CC0-1.0 or ODbL-1.0"
        )
    return _LICENCES[name]
