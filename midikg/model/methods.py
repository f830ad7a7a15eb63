"""The ways of learning a target, by name."""

from midikg.errors import InputError

DEFAULT_METHOD = "default"
PYKEEN_MODELS = (
    *("AutoSF", "BoxE", "ComplEx", "ConvE", "ConvKB", "CooccurrenceFilteredModel", "CP", "CrossE"),
    *("DistMA", "DistMult", "ERMLP", "ERMLPE", "FixedModel", "HolE", "KG2E", "MuRE", "NodePiece"),
    *("NTN", "PairRE", "ProjE", "QuatE", "RESCAL", "RGCN", "RotatE", "SE", "SimplE", "TorusE"),
    *("TransD", "TransE", "TransF", "TransH", "TransR", "TuckER", "UM", "CompGCN"),
)
# Each names a function that makes a `predict.methods.Scorer` for a project.
SCORERS = {
    "paper": "midikg.steps.methods:paper_scorer",
    **dict.fromkeys(PYKEEN_MODELS, "midikg.steps.methods:link_scorer"),
}


def method_named(name: str, *others: str) -> str:
    """Return a method's name as it is spelled here. A command may know `others` too."""
    for known in (DEFAULT_METHOD, *others, *SCORERS):
        if known.lower() == name.lower():
            return known
    own = ", ".join([DEFAULT_METHOD, *others, *(it for it in SCORERS if it not in PYKEEN_MODELS)])
    raise InputError(
        f"there is no method {name!r}; use {own} or one of PyKEEN's {', '.join(PYKEEN_MODELS)}"
    )
