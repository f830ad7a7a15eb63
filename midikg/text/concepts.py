"""One English name for each genre and each medium of performance, whatever a catalogue calls it.

In each table an entry is the English name, then its translations. Most are French, as DOREMUS is.
Related concepts stay apart: a lied is not a mélodie, nor a jig a gigue.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from midikg.text.folding import fold, listed

_GENRES = """
    anthem; aria; ballad; ballade; bagatelle; ballet, musique de ballet, ballett, balletto;
    barcarolle; baroque music, musique baroque; berceuse; canon, kanon; cantata, cantate, kantate;
    canticle, cantique; canzona; capriccio, caprice; carol; chaconne, ciaccona;
    chamber music, musique de chambre, kammermusik; chamber opera, opera de chambre; chanson;
    choral music, musique chorale; chorale, choral chante, choral instrumental;
    chorale prelude, prelude de choral, choralvorspiel; classical music, musique classique;
    concertante piece, piece concertante; concerto, konzert, concierto; concerto grosso;
    contemporary music, musique contemporaine; dance, danse, tanz;
    divertimento; drinking song, chanson a boire; duo, duet, duo instrumental;
    etude, study;
    early chanson, chanson ancienne; early music, musique ancienne;
    electroacoustic music, musique electroacoustique; electronic music, musique electronique;
    fantasia, fantaisie, fantasie; film music, musique de film, bande originale de film;
    fugue, fuge, fuga; galop; gavotte; gigue; hymn, hymne, hymne religieuse; impromptu;
    incidental music, musique de scene; intermezzo; invention, invention genre musical; jazz;
    lied, lieder; lied cycle, cycle de lieder; light music, musique legere; liturgy, liturgie;
    live electronic music, musique electronique vivante; madrigal, madrigale;
    march, marche, marsch, marcia; masque; mass, messe, missa, messa; mazurka;
    medieval music, musique medievale; melodrama, melodrame; mélodie, melodie francaise;
    mélodie cycle, cycle de melodies; minuet, menuet, menuett, minuetto;
    mixed music, musique mixte; motet, motette, mottetto; musical, comedie musicale;
    musical theatre, theatre musical; national anthem, hymne national; nocturne, notturno;
    opera, oper; opéra-ballet; opéra bouffe; opera buffa; opéra-comique; opera seria;
    operetta, operette; oratorio, oratorium; overture, ouverture; partita;
    passacaglia, passacaille; passion; pavan, pavane; plainchant; polka; polonaise;
    prelude, praludium, preludio; prelude and fugue, prelude et fugue, praludium und fuge;
    programme music, musique a programme; psalm, psaume; quadrille;
    quartet, quatuor, quatuor instrumental, quartett; quintet, quintette, quintette instrumental;
    radio work, oeuvre radiophonique; ragtime; requiem; revue, revue musicale;
    rhapsody, rhapsodie, rapsodie; ricercare, ricercar; romance, romanze;
    romantic music, musique romantique; rondo;
    sacred music, musique sacree, musique religieuse, musique religieuse sacree; scherzo;
    secular cantata, cantate profane; secular motet, motet profane;
    secular oratorio, oratorio profane; serenade; sinfonia; singspiel; sonata, sonate;
    sonatina, sonatine; song; stage music, musique scenique; suite;
    symphonic music, musique symphonique; symphonic poem, poeme symphonique, sinfonische dichtung;
    symphony, symphonie, sinfonie; toccata; traditional music, musique traditionnelle;
    tragédie lyrique; trio, trio instrumental; trio sonata, sonate en trio, triosonate;
    variations, variationen; vocal music, musique vocale; waltz, valse, walzer;
    wind band music, musique d harmonie; world music, musique du monde"""
_MEDIA = """
    accordion, accordeon; alto flute, flute alto, flute en sol, flute traversiere alto;
    alto saxophone, saxophone alto; baritone, baryton, bariton;
    baritone saxophone, saxophone baryton; bass clarinet, clarinette basse;
    bass drum, grosse caisse; bass flute, flute basse, flute traversiere basse;
    bass trombone, trombone basse; bass viol, basse de viole; bass voice, basse;
    bassoon, basson, fagott; bells, cloches; brass, cuivre; castanets, castagnettes; celesta;
    cello, violoncelle, violoncello; chamber orchestra, orchestre de chambre, kammerorchester;
    children's choir, choeur d enfants; choir, choeur, chor, coro; clarinet, clarinette, klarinette;
    clavichord, clavicorde; continuo, basse continue, basso continuo; contrabassoon, contrebasson;
    contralto, alto voix; cor anglais, english horn; cornet; cornett, cornet a bouquin;
    countertenor, contre tenor; crotales; cymbals, cymbale; double bass, contrebasse, kontrabass;
    drum, tambour; drum kit, batterie; electric guitar, guitare electrique;
    electronics, electronique; flute, flute traversiere, flote, flauto; glockenspiel; gong;
    guitar, guitare, gitarre, chitarra; harmonium; harp, harpe, harfe, arpa;
    harpsichord, clavecin, cembalo, clavicembalo; haute-contre; horn, cor;
    instrumental ensemble, ensemble instrumental; jazz band; keyboard, clavier; lute, luth, laute;
    mandolin, mandoline; marimba; men's choir, choeur d hommes; mezzo-soprano;
    mixed choir, choeur mixte; narrator, recitant, voix parlee; oboe, hautbois;
    oboe d'amore, hautbois d amour; ophicleide;
    orchestra, orchestre, orchestre symphonique, orchester; organ, orgue, orgel, organo;
    percussion, autres percussions, percussionniste; piano, klavier;
    piano four hands, piano a 4 mains, piano a quatre mains; piccolo, flute piccolo;
    prepared piano, piano prepare; recorder, flute a bec, blockflote; saxophone;
    snare drum, caisse claire; soprano, sopran; soprano saxophone, saxophone soprano;
    string orchestra, orchestre a cordes, streichorchester;
    string quartet, quatuor a cordes, streichquartett; string quintet, quintette a cordes;
    string sextet, sextuor a cordes; string trio, trio a cordes; strings, cordes, streicher;
    synthesizer, synthetiseur; tam-tam; tambourine, tambour de basque; tape, bande magnetique;
    tenor; tenor saxophone, saxophone tenor; theorbo, theorbe; timpani, timbales, pauken; triangle;
    trombone, posaune; trumpet, trompette, trompete; tuba; tubular bells, cloches tubes;
    vibraphone; viol, viole, viole de gambe, viola da gamba; viola, bratsche;
    violin, violon, violine, violino, premier violon, second violon; vocal ensemble, ensemble vocal;
    voice, voix, singstimme; whip, fouet; wind orchestra, orchestre d harmonie;
    wind quintet, quintette a vent; winds, vents, instruments a vent;
    women's choir, choeur de femmes; xylophone"""
_ASIDE = re.compile(r"\([^()]*\)")
_BETWEEN_MEDIA = re.compile(r"[,;:/+.]| (?:et|and|und|avec|with) ")
_COUNT_OR_PART = re.compile(
    r"^(?:(?:\d+|pour|for|solo|une?|deux|trois|quatre|two|three|four) )+"
    r"|(?: (?:\d|i+|solo|solistes?|a capp?ella))+$| (?:ou|or|oder) .*"
)
_BOWED = listed("violin cello")


def _letters(text: str) -> str:
    """Slugs lose their spaces and accents, and "2 violons" is in the plural."""
    return re.sub(r"(?<=\w\w[^s])s\b|[\W_]", "", fold(text))


def _table(text: str) -> dict[str, str]:
    entries = ([" ".join(name.split()) for name in entry.split(",")] for entry in text.split(";"))
    return {_letters(name): names[0] for names in entries for name in names}


_GENRE_NAMES, _MEDIUM_NAMES = _table(_GENRES), _table(_MEDIA)


def genre_name(text: str) -> str:
    """Return a genre's English name, or the text if it is not known.

    >>> genre_name("Poème symphonique"), genre_name("Rock")
    ('symphonic poem', 'Rock')
    """
    return _GENRE_NAMES.get(_letters(text), text)


def medium_name(text: str) -> str:
    """Return the English name of an instrument, voice or ensemble, or the text."""
    return _MEDIUM_NAMES.get(_letters(text), text)


def genres_in(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the genres that a record names. Radio France adds "+ VOIX" to some."""
    return tuple(dict.fromkeys(genre_name(text.partition(" + ")[0]) for text in texts))


def media_in(casting: Iterable[str]) -> tuple[str, ...]:
    """Return the media of performance that a record's casting names, without their numbers.

    >>> media_in(["2 violons, alto et basse continue", "quintetteacordes"])
    ('violin', 'viola', 'continuo', 'string quintet')
    """
    media = [medium for text in casting for medium in _media(text)]
    # In French an alto is a viola, unless it sings.
    alto = "viola" if _BOWED.intersection(media) else "contralto" if "soprano" in media else "alto"
    return tuple(dict.fromkeys(alto if _letters(it) == "alto" else it for it in media))


@lru_cache(maxsize=1 << 14)
def _media(text: str) -> tuple[str, ...]:
    is_prose = ":" in text or "." in text
    return tuple(
        name
        for item in _BETWEEN_MEDIA.split(_ASIDE.sub(" ", text))
        if (words := _COUNT_OR_PART.sub("", " ".join(item.lower().split()))).strip("0123456789")
        if (name := next(_known_media(words), "" if is_prose else words))
    )


def _known_media(text: str) -> Iterator[str]:
    """French puts the noun first, so a "clarinette en la" is a clarinet. A "piano trio" is not."""
    words = fold(text).split()
    for end in range(len(words), 0, -1):
        letters = _letters(" ".join(words[:end]))
        name = _MEDIUM_NAMES.get(letters)
        if name and (end == len(words) or _letters(name) != letters):
            yield name
