"""What `midikg serve` can be told."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ServerSettings:
    """`timeout_s` and `memory_mb` limit each query. Port 0 picks a free one.

    `allow_origins` are the other web sites whose scripts may query the endpoint.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    base: str | None = None
    review: bool = False
    timeout_s: float = 30
    memory_mb: int = 1024
    allow_origins: Sequence[str] = ()
