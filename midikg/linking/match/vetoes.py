"""The doubts that no sum of weights can settle, raised once every field has been compared."""

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Work
from midikg.text.lexicon import ENSEMBLE_FORMS, MULTI_MOVEMENT, is_section

VERSION_WEIGHT = 2.0  # of codes that differ only in a letter
_DERIVED_FORMS = frozenset(["suite", "overture", "variations", "fantasia"])
_INSTRUMENTAL_FORMS = ENSEMBLE_FORMS | {"symphony", "sonata", "concerto", "rhapsody", "waltz"}
_EXCERPT_FORMS = frozenset(["overture", "march", "chorus", "aria"])


def check_identity(source: Work, target: Work, result: Comparison) -> None:
    """Question a match that another version, a derived work or a namesake would fit as well."""
    _check_version(source, target, result)
    if result.agrees("catalogue"):
        return
    _check_composer(source, target, result)
    if not result.agrees("title"):
        _check_unnamed(source, target, result)
    elif not result.is_coded and not result.agrees("date"):
        _check_derivation(source, target, result)
        result.is_generic = not any(map(result.agrees, ("form", "number", "key")))


def _check_version(source: Work, target: Work, result: Comparison) -> None:
    if target.arranged and not source.arranged and not result.agrees("date"):
        result.add("arrangement", "differ", -1.5)
        if not result.agrees("catalogue"):
            result.question("the target is an arrangement")
    is_dated = result.agrees("title") and result.agrees("date")
    is_version = ("partial", VERSION_WEIGHT) in map(result.fields.get, ("catalogue", "opus"))
    if is_version and not is_dated and not result.agrees("catalogue"):
        result.question("the codes are those of different versions")


def _check_derivation(source: Work, target: Work, result: Comparison) -> None:
    """The name agrees, but "Carmen" is neither the "Carmen Suite" nor one number of an opus."""
    if target.movement is not None:
        return
    added = set(source.forms if source.needs_name and not target.forms else ()) - set(target.genres)
    if added & _EXCERPT_FORMS:
        result.relation = "part"
    elif added & (_DERIVED_FORMS | _INSTRUMENTAL_FORMS):
        result.question("the source may be another work drawn from this one")
    if not target.needs_name:
        return
    if not source.forms and _DERIVED_FORMS.intersection(target.forms).difference(source.genres):
        result.question("the target may be another work drawn from this one")
    says_more = len(target.record.titles) == 1 and len(target.names) > len(source.names)
    if result.relation == "part" and says_more and not result.agrees("number"):
        result.question("the target may be another part of the work")
    looks_plural = source.plural or target.forms or target.names[0].words[0].endswith("s")
    if target.sub_numbers and looks_plural and not (source.keys or result.agrees("number")):
        result.question("the name may be that of the whole opus")


def _check_composer(source: Work, target: Work, result: Comparison) -> None:
    """Many wrote a "Sonata op. 2 no. 1" or a "Symphony no. 1 in C minor"; few wrote both in one."""
    if result.agrees("composer") or result.agrees("date") or result.agrees("details"):
        return
    if result.agrees("title") and result.fields["title"][1] >= 5.0:  # a name of several words
        return
    specific = sum(map(result.agrees, ("opus", "title", "key")))
    specific += result.agrees("number") and not result.agrees("sub-number")
    if specific < 2 or (not result.is_named and (source.people or target.people)):
        result.question("the composer is not confirmed")


def _check_unnamed(source: Work, target: Work, result: Comparison) -> None:
    if result.is_coded or result.agrees("book"):
        return
    is_long = not MULTI_MOVEMENT.isdisjoint(target.forms or target.genres)
    if result.agrees("number"):
        # Short pieces are numbered anew in each opus.
        result.is_generic = not (is_long or result.agrees("key") or result.agrees("date"))
        return
    result.is_generic = not (result.agrees("date") and result.agrees("key"))
    is_bare = not (source.numbers or target.numbers or source.needs_name or target.needs_name)
    if is_bare and result.agrees("form") and not result.agrees("key"):
        is_whole = result.agrees("count") or (is_long and not source.plural)
        if result.agrees("date") or (is_whole and result.agrees("scoring")):
            result.add("sole", "agree", 2.0)  # the only work of its kind needs no number
        elif len(target.forms) > 1 and not any(map(is_section, target.forms)):
            result.add("sole", "agree", 3.0)  # as the Polonaise-Fantaisie
        elif not (source.plural or target.plural or source.codes):
            result.add("sole", "partial", 0.5)
