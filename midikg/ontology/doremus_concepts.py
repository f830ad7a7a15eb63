"""DOREMUS's keys, genres and media of performance: from IRIs to names, and back."""

import re
from urllib.parse import unquote

VOCABULARY = "http://data.doremus.org/vocabulary/"
# The keys with up to seven sharps or flats. x is a sharp, b a flat and m minor.
_KEYS = "c g d a e b fx cx f bb eb ab db gb cb am em bm fxm cxm gxm dxm axm dm gm cm fm bbm ebm abm"


def _codes(text: str) -> dict[str, str]:
    return dict(entry.strip().split(" ", 1) for entry in text.split(","))


# The UNIMARC codes for form and medium, which IAML maintains.
_FORMS = _codes("""
    an anthem, ar aria, bag bagatelle, bd ballad, bt ballet, cg concerto grosso, ch chorale,
    cl chorale prelude, cli chorale, elm electroacoustic music, lit liturgy, mqu masque,
    mut musical theatre, opb opéra-ballet, opf opéra bouffe, qdl quadrille,
    cn canon, co concerto, cr carol, ct cantata, cz canzona, df dance, dui duo, dv divertimento,
    fg fugue, ft fantasia, gal galop, hy hymn, in intermezzo, inm incidental music, jz jazz,
    li lied, md madrigal, mi minuet, mld mélodie, mo motet, mp film music, mr march, ms mass,
    mz mazurka, nc nocturne, op opera, opc opéra-comique, ops opera seria, opu opera buffa,
    or oratorio, ov overture, pf prelude and fugue, pm passion, po polonaise, prd prelude,
    ps passacaglia, pv pavan, qua quartet, qui quintet, rd rondo, rg ragtime, ri ricercare,
    rp rhapsody, rq requiem, sg song, si sinfonia, sn sonata, snd serenade, sp symphonic poem,
    st etude, su suite, sy symphony, tc toccata, tri trio, trl tragédie lyrique, ts trio sonata,
    vr variations, wz waltz""")
_MEDIA = _codes("""
    bho horn, btb trombone, btr trumpet, btu tuba, cch children's choir, cme men's choir,
    cmi mixed choir, cve vocal ensemble, cwo women's choir, kce celesta, khp harpsichord,
    kor organ, kpf piano, mco continuo, och chamber orchestra, oie instrumental ensemble,
    oiv voices and instruments, ost string orchestra, owi wind orchestra, pti timpani,
    sdb double bass, sva viola, svc cello, svg viol, svl violin, tgu guitar, tha harp, tlu lute,
    val contralto, vbr baritone, vbs bass voice, vct countertenor, vhc haute-contre,
    vms mezzo-soprano,
    vre narrator, vso soprano, vte tenor, wba bassoon, wcl clarinet, weh cor anglais, wfl flute,
    wob oboe, wpi piccolo, wre recorder, wsa saxophone""")
# A medium's first letter is its family.
_FAMILIES = _codes("""
    b brass, c choir, e electronics, k keyboard, o orchestra, p percussion, s strings,
    t plucked strings, v voice, w woodwind""")
_KEY = re.compile(r"/vocabulary/key/([a-g])([bx]?)(m?)$")
_CODED = re.compile(r"/vocabulary/iaml/(genre|mop)/(\w+)$")
# These stand for "unknown" and "other", which the vocabulary's labels would turn into genres.
_NO_GENRE = re.compile(r"/vocabulary/iaml/genre/(?:uuu?|zzz?|nn)$")
_SPELLED = re.compile(r"/vocabulary/\w+/(?:genre|mop)/(\D[^/]*)$")


def concept_label(iri: str, given: str = "") -> str:
    """Return the name that a concept's IRI gives away, or else the label that a file has `given`.

    So a concept has one name, with or without the files of its vocabulary.

    >>> concept_label("http://data.doremus.org/vocabulary/key/fxm")
    'F-sharp minor'
    """
    if key := _KEY.search(iri):
        accidental = {"b": "-flat", "x": "-sharp", "": ""}[key[2]]
        if key[0].endswith("/gx"):  # the 2017 dumps' name for G major; G-sharp major is not in use
            return "G major"
        return f"{key[1].upper()}{accidental} {'minor' if key[3] else 'major'}"
    if coded := _CODED.search(iri):
        if coded[1] == "genre":
            return "" if _NO_GENRE.search(iri) else _FORMS.get(coded[2], given)
        return _MEDIA.get(coded[2][:3]) or _FAMILIES.get(coded[2][0], given)
    spelled = _SPELLED.search(iri)
    return unquote(spelled[1]).replace("_", " ") if spelled else given


def key_iri(tonic: str, mode: str) -> str | None:
    """Return the concept for a tonic such as "F-sharp" and a mode."""
    code = tonic.lower().replace("-sharp", "x").replace("-flat", "b") + "m" * (mode == "minor")
    return f"{VOCABULARY}key/{code}" if code in _KEYS.split() else None


def genre_iri(name: str) -> str | None:
    return _coded("genre", _FORMS, name)


def medium_iri(name: str) -> str | None:
    return _coded("mop", _MEDIA, name)


def _coded(vocabulary: str, names: dict[str, str], name: str) -> str | None:
    return next((f"{VOCABULARY}iaml/{vocabulary}/{k}" for k in names if names[k] == name), None)
