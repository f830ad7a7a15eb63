"""The words of titles in English, French, German, Italian and Spanish, folded to plain letters.

In each table an entry is an English word followed by the words that mean the same. A hyphen joins
the words of a phrase, and in the table of forms the plurals follow a slash.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import fuzz, process

from midikg.text.folding import listed

_FORMS = """
    symphony symphonie sinfonie sinfonia simfonia sym symph / symphonies sinfonien sinfonias;
    sonata sonate / sonatas sonates sonaten; sonatina sonatine / sonatinas sonatines sonatinen;
    concerto konzert concierto concert / concertos concerti konzerte conciertos concerts;
    concerto-grosso / concerti-grossi concertos-grossos; concertino / concertinos;
    suite suitte / suites suiten; partita partia / partitas partiten;
    serenade serenata / serenades serenaden; divertimento divertissement / divertimenti;
    duet duo duett duetto dueto / duets duos duette duetti; trio / trios;
    quartet quatuor quartett quartetto cuarteto / quartets quatuors quartette quartetti
        cuartetos;
    quintet quintette quintett quintetto quinteto / quintets quintettes quintetti;
    sextet sextuor sextett sestetto sexteto / sextets; septet septuor septett settimino;
    octet octuor oktett ottetto octeto; cantata cantate kantate / cantatas cantates kantaten;
    mass messe missa messa misa / masses messes messen; passion passione pasion;
    oratorio oratorium; opera oper / operas; ballet ballett balletto;
    motet motette mottetto motete / motets motetten;
    madrigal madrigale / madrigals madrigaux madrigali;
    chorale choral choralsatz corale coral / chorales chorals;
    chorale-prelude choralvorspiel choralbearbeitung orgelchoral / chorale-preludes
        choralvorspiele;
    song lied chanson melodie cancion / songs lieder chansons melodies canciones gesange chants;
    prelude praludium praeludium preludio preludium vorspiel prel / preludes praludien preludi
        preludios vorspiele;
    fugue fuge fuga / fugues fugen fugas; fughetta fughette; canon kanon canone / canons;
    toccata tocata / toccatas toccaten;
    invention inventio invenzione invencion / inventions inventionen;
    fantasia fantasy fantaisie fantasie phantasie / fantasias fantasies fantaisies;
    variations variation variationen variazioni variaciones;
    overture ouverture obertura / overtures;
    etude study studio estudio etuede / etudes studies etuden studi estudios;
    nocturne notturno nocturno / nocturnes notturni nocturnos;
    ballade ballad ballata balada / ballades balladen; scherzo / scherzi scherzos;
    impromptu / impromptus; waltz valse walzer valzer vals / waltzes valses;
    mazurka mazurca / mazurkas mazurken; polonaise polacca polonesa / polonaises; polka / polkas;
    march marche marsch marcia marcha / marches marsche;
    dance danse tanz danza / dances danses tanze danze danzas;
    rhapsody rhapsodie rapsodie rapsodia / rhapsodies rhapsodien;
    capriccio caprice capricho / caprices capricci caprichos;
    bagatelle bagatela / bagatelles bagatellen; intermezzo intermedio / intermezzi;
    romance romanze romanza / romances romanzen; rondo rondeau / rondos;
    barcarolle barcarola barcarole; berceuse; arabesque arabeske / arabesques;
    piece stuck pezzo pieza morceau / pieces stucke pezzi piezas morceaux;
    passacaglia passacaille pasacalle / passacailles; chaconne ciaccona chacona;
    pavane pavan pavana; galliard gaillarde gagliarda; allemande allemanda alemanda;
    courante corrente; bourree / bourrees; sarabande sarabanda zarabanda; gigue giga jig;
    gavotte gavotta gavota / gavottes;
    minuet menuet menuett minuetto menuetto minueto minue / minuets menuets menuette minuetti;
    passepied; loure; siciliana siciliano sicilienne; aria air arie / arias airs arien;
    recitative recitativo recitatif rezitativ; chorus coro chor choeur; ricercar ricercare;
    requiem; magnificat; te-deum; stabat-mater; ave-maria; salve-regina"""
_INSTRUMENTS = """
    piano pianoforte fortepiano klavier / pianos klaviere pianoforti;
    keyboard clavier tastiera teclado / keyboards;
    harpsichord clavecin cembalo clavicembalo clave / harpsichords clavecins cembali;
    organ orgue orgel organo;
    violin violon violine violino geige / violins violons violinen violini violines;
    viola bratsche alto / violas altos bratschen;
    cello violoncello violoncelle violonchelo violoncell / cellos violoncelles violoncelli;
    double-bass contrebasse kontrabass contrabbasso contrabajo;
    viol viole gamba gambe viola-da-gamba / viols violes;
    flute flote flauto flauta traverso / flutes floten flauti;
    recorder blockflote flute-a-bec flauto-dolce / recorders; oboe hautbois / oboes oboen;
    clarinet clarinette klarinette clarinetto clarinete / clarinets clarinettes;
    bassoon basson fagott fagotto fagot / bassoons bassons;
    horn cor corno trompa / horns cors horner;
    trumpet trompette trompete tromba trompeta / trumpets trompettes;
    trombone posaune trombon / trombones; tuba; saxophone saxophon sassofono;
    guitar guitare gitarre chitarra guitarra / guitars; lute luth laute liuto laud;
    mandolin mandoline mandolino; harp harpe harfe arpa;
    percussion percussions schlagzeug percussione timpani timbales; celesta;
    strings string cordes streicher streich archi cuerda cuerdas;
    winds wind vents blaser fiati vientos woodwind brass;
    continuo basso-continuo basse-continue bajo-continuo generalbass;
    orchestra orchestre orchester orquesta orchestral orch kammerorchester chamber-orchestra
        orchestre-de-chambre orchestra-da-camera symphony-orchestra orchestre-symphonique
        full-orchestra;
    four-hands 4-hands 4-mains quatre-mains vier-handen 4-handen quattro-mani 4-mani cuatro-manos
        4-manos;
    voice voix singstimme voce voz soprano tenor baritone baryton contralto mezzo countertenor /
        voices stimmen voci voces sopranos tenors;
    choir choeurs chore"""
_WORDS = """
    english englisch englische anglais anglaise anglaises inglese inglesa;
    french franzosisch franzosische francais francaise francaises francese francesa;
    italian italienisch italienische italienisches italien italienne italiano italiana;
    german deutsch deutsche deutsches allemand tedesco tedesca aleman alemana;
    spanish spanisch spanische espagnol espagnole espagnoles spagnola espanol espanola espanolas;
    hungarian ungarisch ungarische ungarischer hongrois hongroise hongroises ungherese hungara;
    slavonic slawisch slawische slawischer slave slaves slava eslava;
    scottish schottische ecossaise scozzese escocesa;
    russian russisch russische russe russa rusa;
    brandenburg brandenburgisches brandenburgische brandebourgeois brandeburghese brandenburgo;
    chromatic chromatische chromatique cromatica; pastoral pastorale;
    pathetique pathetic patetica pathetische; heroic eroica heroique heroica;
    fantastic fantastique fantastica fantastische;
    unfinished unvollendete inachevee incompiuta inacabada; tragic tragische tragique tragica;
    military militar militaire militare; funeral funebre trauer;
    wedding hochzeit nuptiale nuziale; great grosse grande grand gran;
    little kleine kleines petit petite petites piccola pequena short;
    symphonic symphonique symphoniques sinfonische sinfonico sinfonica;
    chamber chambre kammer camera camara;
    well-tempered wtc wtk wohltemperierte wohltemperiertes wohltemperirte bien-tempere
        ben-temperato bien-temperado;
    art kunst arte; musical musikalisches musicale musicaux musicali; music musik musique musica;
    offering opfer offrande offerta ofrenda; theme thema tema;
    seasons jahreszeiten saisons stagioni estaciones; spring fruhling printemps primavera;
    summer sommer estate verano; autumn herbst automne autunno otono;
    winter hiver inverno invierno; night nacht nuit notte noche;
    moonlight mondschein clair-de-lune chiaro-di-luna claro-de-luna; water wasser acqua;
    tempest sturm tempete tempesta tempestad; trout forelle forellen truite trota trucha;
    emperor kaiser empereur imperatore emperador; coronation kronung couronnement;
    christmas weihnacht weihnachts noel natale navidad; easter oster paques pasqua pascua;
    matthew matthaus matthieu matteo mateo; john johannes jean giovanni juan"""
_TEMPI = """
    allegro allegretto andante andantino adagio adagietto largo larghetto lento grave presto
    prestissimo vivace moderato maestoso cantabile finale introduction introduzione double kyrie
    gloria credo crucifixus sanctus benedictus agnus-dei osanna lacrimosa dies-irae"""
_FILLER = """
    the a an of and or in on for to with by from at le la les l de d du des un une et ou en pour
    sur avec au aux der die das dem den ein eine einer eines und oder fur mit von zu im uber il
    lo gli i di del della dei e ed per con una y el los las para por s st saint san sankt da no
    nr n selon obbligato obligato oblige complete completo spurious posth posthumous posthume
    midi mid version excerpt excerpts
    extrait extraits partie parte molto ma non troppo assai poco piu quasi brio moto op opus"""
_CARDINALS = """
    2 two deux zwei due dos; 3 three trois drei tre tres; 4 four quatre vier quattro cuatro;
    5 five cinq funf cinque cinco; 6 six sechs sei seis; 7 seven sept sieben sette siete;
    8 eight huit acht otto ocho; 9 nine neuf neun nove nueve; 10 ten dix zehn dieci diez;
    12 twelve douze zwolf dodici doce"""
_ORDINALS = """
    1 first premier premiere erste erster erstes primo prima primer primera;
    2 second seconde deuxieme zweite zweiter zweites secondo seconda segundo segunda;
    3 third troisieme dritte dritter drittes terzo terza tercer tercero tercera;
    4 fourth quatrieme vierte vierter viertes quarto quarta cuarto cuarta;
    5 fifth cinquieme funfte funfter funftes quinto quinta;
    6 sixth sixieme sechste sechstes sesto sesta sexto sexta;
    7 seventh septieme siebte siebente settimo settima septimo septima;
    8 eighth huitieme achte ottavo ottava octavo octava; 9 ninth neuvieme neunte nona novena;
    10 tenth dixieme zehnte decimo decima"""

# Works in several movements, and the forms that are often one movement of such a work.
MULTI_MOVEMENT = listed("""
    symphony sonata sonatina concerto suite partita serenade divertimento trio quartet quintet
    sextet concerto-grosso septet octet cantata mass requiem passion oratorio opera ballet""")
MOVEMENT_FORMS = listed("""
    prelude fugue aria recitative chorus chorale scherzo rondo minuet allemande courante gigue
    sarabande gavotte bourree passepied loure siciliana chaconne march romance intermezzo
    polonaise""")
ENSEMBLE_FORMS = frozenset(["duet", "trio", "quartet", "quintet", "sextet", "septet", "octet"])
# A composer seldom sets these twice, so with the composer they name a work.
SACRED_TEXTS = listed("requiem magnificat te-deum stabat-mater ave-maria salve-regina")
KEYBOARDS = frozenset(["piano", "keyboard", "harpsichord"])


class Term(NamedTuple):
    """What a word means. `kind` is form, instrument, tempo, cardinal, ordinal, filler or word."""

    kind: str
    meaning: str
    plural: bool = False


def _entries(kind: str, table: str) -> Iterator[tuple[str, Term]]:
    for entry in table.split(";"):
        singulars, _, plurals = (part.split() for part in entry.partition("/"))
        yield from ((word, Term(kind, singulars[0], True)) for word in plurals)
        yield from ((word, Term(kind, singulars[0])) for word in singulars if not word.isdigit())


TERMS = {
    **{word: Term("filler", word) for word in _FILLER.split()},
    **{word: Term("tempo", word) for word in _TEMPI.split()},
    **dict(_entries("cardinal", _CARDINALS)),
    **dict(_entries("ordinal", _ORDINALS)),
    **dict(_entries("word", _WORDS)),
    **dict(_entries("instrument", _INSTRUMENTS)),
    **dict(_entries("form", _FORMS)),
}
_TOKEN = re.compile(
    r"\d+(?:st|nd|rd|th|ere|er|eme|e|o|a)\b|^\d+\.(?= [a-z])|\d+|[^\W\d_]+|[\"(),#]"
)
_PHRASE_STARTS = frozenset(word.partition("-")[0] for word in TERMS if "-" in word)
_LONG_TERMS = {
    start: list(words)
    for start, words in groupby(sorted(w for w in TERMS if len(w) > 6), lambda word: word[:2])
}
_COMPOUND_ENDS = tuple(
    listed("""
    sonate sonaten konzert konzerte quartett quintett trio sinfonie symphonie suite messe kantate
    fuge walzer marsch tanz stuck stucke lieder passion oratorium variationen ouverture vorspiel
    vorspiele musik orchester fantasie""")
)


def tokenize(folded: str) -> list[str]:
    """Split into words, numerals and the punctuation that matters; a known phrase is one word."""
    tokens = _TOKEN.findall(folded)
    if _PHRASE_STARTS.isdisjoint(tokens):
        return tokens
    position = 0
    while position < len(tokens) - 1:
        if tokens[position] in _PHRASE_STARTS:
            for length in (3, 2):
                if (phrase := "-".join(tokens[position : position + length])) in TERMS:
                    tokens[position : position + length] = [phrase]
                    break
        position += 1
    return tokens


def is_section(form: str) -> bool:
    """Say whether a form, or a tempo that stands for one, is often a movement of a longer work."""
    return form in MOVEMENT_FORMS or TERMS[form].kind == "tempo"


@lru_cache(maxsize=1 << 17)
def terms_of(word: str) -> tuple[Term, ...]:
    """Return a folded word's meaning: two for a German compound, and through a slip of the pen.

    >>> [term.meaning for term in terms_of("violinkonzert") + terms_of("harpsicord")]
    ['violin', 'concerto', 'harpsichord']
    """
    if word in TERMS:
        return (TERMS[word],)
    if len(word) > 6:
        for end in _COMPOUND_ENDS if word.endswith(_COMPOUND_ENDS) else ():
            if word.endswith(end) and len(head := word.removesuffix(end)) > 3:
                known = [stem for stem in (head, head[:-1], head[:-2]) if stem in TERMS]
                first = TERMS[known[0]] if known else Term("word", head)
                return (first, TERMS[end])
        alike = _LONG_TERMS.get(word[:2])
        if alike and (near := process.extractOne(word, alike, scorer=fuzz.ratio, score_cutoff=89)):
            return (TERMS[near[0]],)
    return (Term("word", word),)
