"""Named arrays and a JSON description in one file, memory-mapped so that opening is free.

The file is a run of `.npy` records, each starting on a multiple of 64 bytes. The first holds the
description and the names of the others.
"""

import json
import math
import mmap
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from midikg.errors import ProjectError
from midikg.io.atomic import writing

Array = NDArray[Any]


def save_arrays(
    path: str | os.PathLike[str], kind: str, facts: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    """Write `arrays` and JSON-able `facts`. `kind` names the format and its version."""
    header = json.dumps({"kind": kind, "facts": facts, "names": list(arrays)}).encode()
    with writing(path) as stream:
        for array in (np.frombuffer(header, np.uint8), *arrays.values()):
            npy.write_array(stream, np.ascontiguousarray(array), (1, 0), allow_pickle=False)
            stream.write(bytes(-stream.tell() % npy.ARRAY_ALIGN))


def load_arrays(path: str | os.PathLike[str], kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return the facts and the read-only arrays of a file of the given kind."""
    try:
        with Path(path).open("rb") as stream:
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        header = json.loads(_next_array(mapped).tobytes())
        if header["kind"] != kind:
            raise ValueError(f"it is a {header['kind']}")
        return header["facts"], {name: _next_array(mapped) for name in header["names"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ProjectError(f"cannot read {path} as a {kind} ({error}); make it again") from error


def _next_array(mapped: mmap.mmap) -> Array:
    npy.read_magic(mapped)
    shape, _, dtype = npy.read_array_header_1_0(mapped)
    array = np.frombuffer(mapped, dtype, math.prod(shape), mapped.tell()).reshape(shape)
    mapped.seek(array.nbytes + -array.nbytes % npy.ARRAY_ALIGN, os.SEEK_CUR)
    return array


def release(arrays: Iterable[Array]) -> None:
    """Stop counting the files behind these arrays as memory in use. They stay readable."""
    for owner in {id(owner): owner for owner in map(_owner, arrays)}.values():
        # Windows has no such call, and trims mapped pages by itself.
        if isinstance(owner, mmap.mmap) and hasattr(owner, "madvise"):
            owner.madvise(mmap.MADV_DONTNEED)


def _owner(array: object) -> object:
    while isinstance(array, np.ndarray):
        array = array.base
    return array.obj if isinstance(array, memoryview) else array
