"""The words of titles in English, French, German, Italian and Spanish, folded to plain letters.

In each table an entry is an English word followed by the words that mean the same. A hyphen joins
the words of a phrase, and in the table of forms the plurals follow a slash.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import fuzz, process

from midikg.text.folding import LETTER, listed

_FORMS = """
    symphony symphonie sinfonie sinfonia simfonia sym symph three-part-invention 3-part-invention
        three-voice-invention / symphonies sinfonien sinfonias three-part-inventions
        3-part-inventions;
    sonata sonate / sonatas sonates sonaten; sonatina sonatine / sonatinas sonatines sonatinen;
    concerto konzert concierto concert / concertos concerti konzerte conciertos concerts;
    concerto-grosso / concerti-grossi concertos-grossos;
    concertino konzertstuck / concertinos;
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
    song-without-words lied-ohne-worte romance-sans-paroles / songs-without-words
        lieder-ohne-worte romances-sans-paroles;
    song lied chanson melodie cancion / songs lieder chansons melodies canciones gesange chants;
    prelude praludium praeludium preludio preludium vorspiel prel / preludes praludien preludi
        preludios vorspiele;
    fugue fuge fuga / fugues fugen fugas; fughetta fughette fuguette; canon kanon canone / canons;
    toccata tocata toccate / toccatas toccaten;
    invention inventio invenzione invencion / inventions inventionen;
    fantasia fantasy fantaisie fantasie phantasie / fantasias fantasies fantaisies;
    variations variation variationen variazioni variaciones;
    overture ouverture obertura / overtures;
    etude study studio estudio etuede concert-etude concert-study /
        etudes studies etuden studi estudios;
    nocturne notturno nocturno / nocturnes notturni nocturnos;
    ballade ballad ballata balada / ballades balladen; scherzo / scherzi scherzos;
    impromptu / impromptus; waltz valse walzer valzer vals / waltzes valses;
    mazurka mazurca / mazurkas mazurken; polonaise polacca polonesa / polonaises; polka / polkas;
    march marche marsch marcia marcha / marches marsche;
    dance danse tanz danza / dances danses tanze danze danzas;
    rhapsody rhapsodie rapsodie rapsodia / rhapsodies rhapsodien rapsodies;
    capriccio caprice capricho / caprices capriccios capricci caprichos;
    bagatelle bagatela bagatella / bagatelles bagatellen;
    intermezzo intermedio / intermezzi intermezzos;
    romance romanze romanza / romances romanzen; rondo rondeau / rondos;
    barcarolle barcarola barcarole; berceuse; arabesque arabeske / arabesques;
    piece stuck pezzo pieza morceau / pieces stucke stuecke pezzi piezas morceaux;
    passacaglia passacaille pasacalle / passacailles; chaconne ciaccona chacona;
    pavane pavan pavana; galliard gaillarde gagliarda; allemande allemanda alemanda;
    courante corrente; bourree / bourrees; sarabande sarabanda zarabanda; gigue giga jig;
    gavotte gavotta gavota / gavottes;
    minuet menuet menuett minuetto menuetto minueto minue / minuets menuets menuette minuetti;
    passepied; loure; siciliana siciliano sicilienne; aria air arie / arias airs arien;
    recitative recitativo recitatif rezitativ; chorus coro chor choeur; ricercar ricercare;
    humoresque humoreske / humoresques humoresken; tarantella tarentelle tarantelle;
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
    winds wind vent vents blaser fiati vientos woodwind brass;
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
    transcendental transcendante transcendantes execution-transcendante dexecution-transcendante
        transcendent trascendentali;
    romanian rumanian roumaine roumaines rumanische; polish polnische polonais;
    norwegian norwegische norvegienne norvegiennes; turkish turca turque turkischer turc;
    viennese viennoise viennoises wiener; vienna vienne wien; london londres londoner;
    prague prag prager praga; paris pariser; rhenish rheinische rhenane;
    lyric lyrical lyrique lyriques lyrische; poetic poetique poetiques poetische;
    poem poeme poemes poems dichtung poema; serious serieuses serieux ernste;
    brilliant brillant brillante brillantes brillanti; revolutionary revolutionnaire revolution;
    folk populaire populaires volks popolari populares;
    sacred geistliche geistliches sacre sacres sacree sacra;
    new neue neuen nouveau nouvelle nouvelles nuovo nuevo; world welt monde mondo mundo;
    children childrens childhood kinder enfant enfants enfantines bambini ninos;
    youth young jugend jeunesse gioventu; scenes scene szenen scenen escenas;
    pictures bilder tableaux quadri cuadros; exhibition ausstellung exposition esposizione;
    dream dreams traum traume songe reve reves sogno sueno; reverie traumerei dreaming traeumerei;
    love liebe liebes amour amore amor; death tod mort morte muerte;
    maiden girl madchen jeune-fille fille fanciulla; hair cheveux; flaxen lin;
    forest woods wald foret foresta bosque; sea meer mer mare; lake lac lago; snow schnee neige;
    swan swans schwan schwanen cygne cygnes cigno cisne; bird birds vogel oiseau oiseaux;
    butterflies papillons schmetterlinge; flowers blumen fleurs fiori flores;
    animals animaux tiere animali; fire feuer feu fuoco fuego; rain regen pluie;
    fireworks feuerwerk feuerwerks feux-d-artifice; garden gardens garten jardin jardins;
    bell bells cloche cloches glocken; clock uhr horloge; hunt jagd chasse caccia;
    farewell abschied abschieds adieu adieux lebewohl; surprise paukenschlag;
    morning morgen matin mattino; evening abend soir sera; day tag jour giorno;
    journey reise voyage viaggio; years annees jahre anni; pilgrimage pelerinage;
    king konig roi rey; queen konigin reine reina; magic zauber enchantee magico magica;
    marriage nozze noces bodas; barber barbier barbiere barbero; seville sevilla siviglia;
    nutcracker nussknacker casse-noisette schiaccianoci cascanueces;
    sleeping-beauty dornroschen belle-au-bois-dormant; carnival carnaval karneval carnevale;
    messiah messie messias messia mesias; creation schopfung creazione creacion;
    lullaby wiegenlied ninna-nanna; counterpoint contrepoint contrapunctus contrapuntus;
    moments moment momenti; sunken engloutie; cathedral cathedrale; island isle ile insel;
    afternoon apres-midi; faun faune; reflections reflets; steps footsteps;
    january januar janvier; february februar fevrier; april avril; june juni juin;
    july juli juillet; august aout; september septembre; october oktober octobre;
    november novembre; december dezember decembre;
    concertante de-concert da-concerto;
    symphonic symphonique symphoniques sinfonische sinfonico sinfonica;
    chamber chambre kammer camera camara;
    well-tempered wtc wtk wohltemperierte wohltemperierten wohltemperiertes wohltemperirte
        bien-tempere
        ben-temperato bien-temperado;
    art kunst arte; musical musikalisches musicale musicaux musicali; music musik musique musica;
    offering opfer offrande offerta ofrenda; theme thema tema;
    seasons jahreszeiten saisons stagioni estaciones; spring fruhling printemps primavera;
    summer sommer estate verano; autumn herbst automne autunno otono;
    winter hiver inverno invierno; night nights nacht nuit notte noche;
    moonlight mondschein clair-de-lune chiaro-di-luna claro-de-luna; water wasser acqua eau;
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
    midi mid version excerpt excerpts livres books bis format score track untitled super sopra nach
        vom am al
    extrait extraits partie parte molto ma non troppo assai poco piu quasi brio moto op opus"""
_CARDINALS = """
    1 one eins uno; 2 two deux zwei due dos; 3 three trois drei tre tres;
    4 four quatre vier quattro cuatro;
    5 five cinq funf cinque cinco; 6 six sechs sei seis; 7 seven sept sieben sette siete;
    8 eight huit acht otto ocho; 9 nine neuf neun nove nueve; 10 ten dix zehn dieci diez;
    11 eleven onze undici; 12 twelve douze zwolf dodici doce; 13 thirteen treize dreizehn;
    14 fourteen quatorze vierzehn; 15 fifteen quinze funfzehn; 16 sixteen sechzehn;
    17 seventeen dix-sept siebzehn; 18 eighteen dix-huit achtzehn; 19 nineteen dix-neuf neunzehn;
    20 twenty vingt zwanzig; 24 twenty-four vierundzwanzig ventiquattro veinticuatro;
    30 thirty trente dreissig; 40 forty quarante vierzig; 50 fifty cinquante funfzig"""
_ORDINALS = """
    1 first premier premiere erste erster erstes primo prima primer primera;
    2 second seconde deuxieme zweite zweiter zweites secondo seconda segundo segunda;
    3 third troisieme dritte dritter drittes terzo terza tercer tercero tercera;
    4 fourth quatrieme vierte vierter viertes quarto quarta cuarto cuarta;
    5 fifth cinquieme funfte funfter funftes quinto quinta;
    6 sixth sixieme sechste sechstes sesto sesta sexto sexta;
    7 seventh septieme siebte siebente settimo settima septimo septima;
    8 eighth huitieme achte ottavo ottava octavo octava; 9 ninth neuvieme neunte nona novena;
    10 tenth dixieme zehnte decimo decima; 11 eleventh onzieme elfte;
    12 twelfth douzieme zwolfte; 13 thirteenth treizieme; 14 fourteenth quatorzieme;
    15 fifteenth quinzieme; 16 sixteenth seizieme; 17 seventeenth; 18 eighteenth; 19 nineteenth;
    20 twentieth vingtieme; 30 thirtieth trentieme; 40 fortieth quarantieme"""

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
_KINDRED = """
    suite partita overture; concerto concertino concerto-grosso; sonata sonatina;
    serenade divertimento; fugue fughetta; song aria;
    chorale chorale-prelude prelude; mass requiem; cantata oratorio passion motet"""
NUMBER_WORDS = {entry.split()[1]: entry.split()[0] for entry in _CARDINALS.split(";")}
# Sets in several books, which titles name beside a piece's own form.
CYCLES = listed("well-tempered mikrokosmos pilgrimage")
KEYBOARDS = frozenset(["piano", "keyboard", "harpsichord"])


class Sense(NamedTuple):
    """What a word means. `kind` is form, instrument, tempo, cardinal, ordinal, filler or word."""

    kind: str
    meaning: str
    plural: bool = False


def _entries(kind: str, table: str) -> Iterator[tuple[str, Sense]]:
    for entry in table.split(";"):
        singulars, _, plurals = (part.split() for part in entry.partition("/"))
        yield from ((word, Sense(kind, singulars[0], True)) for word in plurals)
        yield from ((word, Sense(kind, singulars[0])) for word in singulars if not word.isdigit())


TERMS = {
    **{word: Sense("filler", word) for word in _FILLER.split()},
    **{word: Sense("tempo", word) for word in _TEMPI.split()},
    **dict(_entries("cardinal", _CARDINALS)),
    **dict(_entries("ordinal", _ORDINALS)),
    **dict(_entries("word", _WORDS)),
    **dict(_entries("instrument", _INSTRUMENTS)),
    **dict(_entries("form", _FORMS)),
}
# "Thirty-two" and "twenty-first" are the tens and the units.
TERMS |= {
    f"{tens}-{units}": Sense(unit.kind, str(int(ten.meaning) + int(unit.meaning)))
    for tens, ten in TERMS.items()
    if ten.kind == "cardinal" and ten.meaning in ("20", "30", "40", "50")
    for units, unit in TERMS.items()
    if unit.kind in ("cardinal", "ordinal") and len(unit.meaning) == 1
}
_TOKEN = re.compile(
    r"[a-z]++(?![^\0-\x7f])|\d+(?:st|nd|rd|th|ere|er|eme|e|o|a)\b|^\d+\.(?= [a-z])|\d+"
    rf"|{LETTER}+|[\"(),#]"
)
_PHRASE_STARTS = frozenset(word.partition("-")[0] for word in TERMS if "-" in word)
_LONG_TERMS = {
    start: list(words)
    for start, words in groupby(
        sorted(word for word in TERMS if len(word) > 6 and "-" not in word), lambda word: word[:2]
    )
}
_COMPOUND_ENDS = tuple(
    sorted(
        listed("""
    sonate sonaten konzert konzerte quartett quintett trio sinfonie symphonie suite messe kantate
    fuge walzer marsch tanz tanze stuck stucke stuecke lieder passion oratorium variationen
    ouverture vorspiel vorspiele musik orchester fantasie szenen scenen reise traum flote etude
    etuden""")
    )
)


def tokenize(folded: str) -> list[str]:
    """Split into words, numerals and the punctuation that matters; a known phrase is one word."""
    tokens = _TOKEN.findall(folded)
    if _PHRASE_STARTS.isdisjoint(tokens):
        return tokens
    position = 0
    while position < len(tokens) - 1:
        if tokens[position] in _PHRASE_STARTS:
            for length in (4, 3, 2):
                if (phrase := "-".join(tokens[position : position + length])) in TERMS:
                    tokens[position : position + length] = [phrase]
                    break
        position += 1
    return tokens


def is_distinctive(word: str) -> bool:
    """Say whether a word may name a piece, as no form, tempo or instrument does."""
    return word not in TERMS or TERMS[word].kind == "word"


@cache
def kindred_forms(form: str) -> frozenset[str]:
    """Return the other forms that a work of this form may be called."""
    groups = map(str.split, _KINDRED.split(";"))
    return frozenset(kin for group in groups if form in group for kin in group) - {form}


def is_section(form: str) -> bool:
    """Say whether a form, or a tempo that stands for one, is often a movement of a longer work."""
    return form in MOVEMENT_FORMS or TERMS[form].kind == "tempo"


@lru_cache(maxsize=1 << 17)
def terms_of(word: str) -> tuple[Sense, ...]:
    """Return a folded word's meaning: two for a German compound, and through a slip of the pen.

    >>> [term.meaning for term in terms_of("violinkonzert") + terms_of("harpsicord")]
    ['violin', 'concerto', 'harpsichord']
    """
    if word in TERMS:
        return (TERMS[word],)
    if len(word) > 6:
        if word[0] in "dl" and word[1] in "aeiou" and word[1:] in TERMS:  # a lost apostrophe
            return (TERMS[word[1:]],)
        for end in _COMPOUND_ENDS if word.endswith(_COMPOUND_ENDS) else ():
            if word.endswith(end) and len(head := word.removesuffix(end)) > 3:
                known = [stem for stem in (head, head[:-1], head[:-2]) if stem in TERMS]
                first = TERMS[known[0]] if known else Sense("word", head)
                return (first, TERMS[end])
        alike = _LONG_TERMS.get(word[:2])
        if alike and (near := process.extractOne(word, alike, scorer=fuzz.ratio, score_cutoff=89)):
            return (TERMS[near[0]],)
    return (Sense("word", word),)
