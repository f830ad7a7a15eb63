"""Patterns such as "{artist}/{title}", which state what the parts of paths mean."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from midikg.errors import InputError

_HOLE = re.compile(r"\{([^{}/]*)\}|\*")
_COPY = re.compile(r"(?<!\bno)(?<!\bop)(?<!\bvol)(?<![\d ])\.\d{1,2}$", re.IGNORECASE)
_ENDING = re.compile(r"(?:\.(?:midi?|kar|rmi|smf|(?:music)?xml|mxl|krn|abc|gz))+$", re.IGNORECASE)
_EXAMPLE = 'as in "{artist}/{title}" or "* - {composer} - {title}"'

# The text before the first field, and then each field ("" for `*`) with the text after it.
Step = tuple[str, list[tuple[str, str]]]


def without_ending(name: str) -> str:
    """Return a file's name without ".mid", ".mid.gz" or the like, if it has that."""
    return _ENDING.sub("", name)


@dataclass(frozen=True)
class Pattern:
    """It describes the last folders of a path, and the file's name without its ending."""

    text: str
    steps: list[Step]

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        """Raises `InputError` for a pattern with no field, or with two that touch."""
        steps = []
        for step in without_ending(text.replace("\\", "/").strip("/").removesuffix(".*")).split(
            "/"
        ):
            lead, *rest = _HOLE.split(step)
            holes = [
                ((name or "").strip(), after)
                for name, after in zip(rest[::2], rest[1::2], strict=True)
            ]
            if re.search("[{}]", _HOLE.sub("", step)):
                raise InputError(f"the pattern {text!r} has a stray brace; write it {_EXAMPLE}")
            if not all(after for _, after in holes[:-1]):
                raise InputError(f"the pattern {text!r} needs some text between each two fields")
            steps.append((lead, holes))
        pattern = cls(text, steps)
        if not pattern.fields:
            raise InputError(f"the pattern {text!r} names no field; write it {_EXAMPLE}")
        return pattern

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(name for _, holes in self.steps for name, _ in holes if name))

    def read(self, path: str) -> dict[str, str] | None:
        """Return the values that a path has, or None if it does not fit.

        >>> Pattern.parse("{artist}/* - {title}").read("pop/Mira Voss/03 - Paper_Lanterns.2.mid")
        {'artist': 'Mira Voss', 'title': 'Paper Lanterns'}
        """
        whole = PurePosixPath(path)
        names = [*whole.parent.parts, _COPY.sub("", without_ending(whole.name))][-len(self.steps) :]
        if len(names) < len(self.steps):
            return None
        values: dict[str, str] = {}
        for name, step in zip(names, self.steps, strict=True):
            if (found := _read_step(name, step)) is None:
                return None
            values |= found
        return values


def _read_step(name: str, step: Step) -> dict[str, str] | None:
    """Each field ends where the text after it first occurs, and the last at the name's end."""
    lead, holes = step
    if not holes or not name.startswith(lead):
        return {} if name == lead else None
    rest, values = name[len(lead) :], {}
    for place, (field, after) in enumerate(holes, start=1):
        if place == len(holes):
            value, fits = rest.removesuffix(after), rest.endswith(after)
        else:
            value, separator, rest = rest.partition(after)
            fits = bool(separator)
        if not fits:
            return None
        if field:
            values[field] = value if " " in value else value.replace("_", " ")
    return values
