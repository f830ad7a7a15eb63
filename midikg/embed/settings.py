"""The parameters of node2vec, of the factorisation and of PyKEEN's models."""

from dataclasses import asdict, dataclass

from midikg.errors import InputError

# Rejection sampling needs up to max(p, q, 1) / min(p, q, 1) draws for a step, hence their limits.
_RANGES = {
    "dimensions": (1, 4096),
    "walk_length": (2, 10_000),
    "walks": (1, 1_000_000),
    "window": (1, 100),
    "epochs": (1, 10_000),
    "negatives": (1, 100),
    "p": (0.01, 100),
    "q": (0.01, 100),
    "learning_rate": (1e-6, 1),
    "subsample": (0, 1),
    "batch_size": (2, 1 << 20),
}


@dataclass(frozen=True, slots=True)
class Settings:
    """`walks` walks of `walk_length` nodes leave each start, and are trained on `epochs` times.

    A low `p` makes a walk turn back, and a low `q` sends it outward. `window`, `negatives`,
    `learning_rate` and `subsample` are gensim's `window`, `negative`, `alpha` and `sample`.
    """

    dimensions: int = 100
    walk_length: int = 10
    walks: int = 40
    window: int = 5
    epochs: int = 1
    negatives: int = 5
    p: float = 1.0
    q: float = 1.0
    learning_rate: float = 0.025
    subsample: float = 1e-3

    def __post_init__(self) -> None:
        _check(self)


@dataclass(frozen=True, slots=True)
class FactorSettings:
    """The default vectors of a project, which factorise its graph and take no walks."""

    dimensions: int = 256

    def __post_init__(self) -> None:
        _check(self)


@dataclass(frozen=True, slots=True)
class LinkSettings:
    """A PyKEEN model by name, trained with Adam to tell each triple from `negatives` false ones."""

    model: str = "TransE"
    dimensions: int = 100
    epochs: int = 20
    negatives: int = 5
    batch_size: int = 4096
    learning_rate: float = 0.01

    def __post_init__(self) -> None:
        _check(self)


def _check(settings: Settings | FactorSettings | LinkSettings) -> None:
    for name, value in asdict(settings).items():
        if name in _RANGES:
            low, high = _RANGES[name]
            if not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high}, got {value}")
