"""A second line behind the refusal of SERVICE: on Linux, a worker cannot open a socket."""

import ctypes
import errno
import logging
import platform
import struct
import sys

_SOCKET_CALLS = {"x86_64": 41, "aarch64": 198}
_SET_NO_NEW_PRIVILEGES, _SET_SECCOMP, _FILTER_MODE = 38, 22, 2
_LOAD_WORD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_FAIL, _ALLOW = 0x00050000, 0x7FFF0000


def is_available() -> bool:
    return sys.platform == "linux" and platform.machine() in _SOCKET_CALLS


def forbid_sockets() -> None:
    """Make socket(2) fail for good, in this thread and in all that it starts."""
    if not is_available():
        return
    instructions = [
        (_LOAD_WORD, 0, 0, 0),
        (_JUMP_IF_EQUAL, 0, 1, _SOCKET_CALLS[platform.machine()]),
        (_RETURN, 0, 0, _FAIL | errno.EACCES),
        (_RETURN, 0, 0, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *i) for i in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_ulong]
    if prctl(_SET_NO_NEW_PRIVILEGES, 1, None, 0, 0) or prctl(
        _SET_SECCOMP, _FILTER_MODE, program, 0, 0
    ):
        logging.getLogger("midikg").warning("this kernel cannot keep a worker off the network")
