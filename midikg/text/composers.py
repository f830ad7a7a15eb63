"""What the matcher knows about composers before it sees a catalogue."""

from midikg.text.folding import listed

# Surnames that mark a folder or the start of a file name as a composer's.
WELL_KNOWN = listed("""
    Albéniz Albinoni Alkan Bach Balakirev Barber Bartók Beethoven Bellini Berlioz Bizet Boccherini
    Borodin Brahms Britten Bruch Bruckner Burgmüller Busoni Buxtehude Byrd Carulli Chabrier Chopin
    Clementi Copland Corelli Couperin Czerny Debussy Diabelli Donizetti Dowland Dvořák Elgar Falla
    Fauré Franck Frescobaldi Gershwin Giuliani Glazunov Glinka Gluck Godowsky Gounod Granados
    Grieg Handel Haydn Hindemith Holst Hummel Janáček Joplin Kuhlau Liszt Lully Mahler Massenet
    Medtner Mendelssohn Messiaen Monteverdi Moszkowski Mozart Mussorgsky Offenbach Pachelbel
    Paganini Palestrina Pergolesi Poulenc Prokofiev Puccini Purcell Rachmaninov Rameau Ravel Reger
    Rimsky Rossini Saëns Satie Scarlatti Schoenberg Schubert Schumann Schütz Scriabin Shostakovich
    Sibelius Smetana Soler Sor Strauss Stravinsky Tallis Tárrega Tartini Tchaikovsky Telemann
    Verdi Vivaldi Wagner Weber Webern""")

# Families with several composers, and the member whom the surname alone is taken to mean.
FAMILIES = {
    "bach": "johann sebastian",
    "couperin": "francois",
    "haydn": "franz joseph",
    "mendelssohn": "felix",
    "mozart": "wolfgang amadeus",
    "scarlatti": "domenico",
    "schumann": "robert",
    "purcell": "henry",
    "wagner": "richard",
    "tchaikovsky": "pyotr ilyich",
    "strauss": "",
    "gabrieli": "",
    "marcello": "",
    "stamitz": "",
}

# Given names that change by more than a letter or two between languages.
GIVEN_NAMES = [
    line.split()
    for line in """johann johannes jean john giovanni juan jan
    pyotr piotr petr peter pierre pietro pedro
    ilyich ilitch ilic iljitsch ilich
    frederic fryderyk frideric friedrich federico
    franz ferenc francois francesco francis
    joseph josef giuseppe jose
    carl karl charles carlo carlos
    ludwig louis luigi luis
    georg george georges giorgio jorge
    wilhelm william guillaume
    anton antonin antonio antoine
    alexander aleksandr alexandre
    sergei serge sergej sergey
    amadeus amade amadeo""".splitlines()
]

# Forms in which a composer wrote so much that a key alone cannot single out a work.
# A solo-concerto is one for a named instrument other than a keyboard.
PROLIFIC = {
    "Bach": "prelude fugue concerto sonata suite minuet fantasia toccata chorale "
    "symphony allemande polonaise",
    "Beethoven": "sonata quartet variations bagatelle",
    "Boccherini": "quintet quartet symphony sonata concerto solo-concerto",
    "Chopin": "mazurka etude waltz nocturne polonaise prelude",
    "Brahms": "intermezzo capriccio waltz piece",
    "Clementi": "sonata sonatina",
    "Corelli": "sonata concerto concerto-grosso",
    "Handel": "sonata suite concerto concerto-grosso minuet chaconne",
    "Haydn": "symphony sonata quartet trio concerto divertimento mass",
    "Mozart": "symphony sonata concerto quartet divertimento serenade minuet mass fantasia",
    "Rachmaninov": "prelude etude",
    "Scarlatti": "sonata",
    "Schubert": "sonata quartet symphony waltz impromptu",
    "Scriabin": "prelude etude mazurka",
    "Soler": "sonata",
    "Sor": "etude minuet waltz",
    "Tartini": "sonata concerto solo-concerto",
    "Telemann": "sonata concerto solo-concerto suite overture",
    "Vivaldi": "concerto solo-concerto sonata symphony gloria",
}

# Libraries cite Mozart by the sixth edition of Köchel, and nearly everyone else by the first.
# These are the often played works whose numbers differ, as first:sixth.
KOECHEL = """
    049:047d 065:061a 080:073f 081:073l 084:073q 087:074a 095:073n 096:111b 097:073m 100:062a
    110:075b 136:125a 137:125b 138:125c 139:047a 155:134a 156:134b 160:159a 165:158a 179:189a
    180:173c 181:162b 184:161a 191:186e 192:186f 194:186h 199:161b 200:189k
    201:186a 202:186b 203:189b 204:213a 220:196b 250:248b 252:240a 264:315d
    265:300e 279:189d 280:189e 281:189f 282:189g 283:189h 284:205b 287:271h 297:300a 299:297c
    301:293a 302:293b 303:293c 304:300c 305:293d 306:300l 309:284b 310:300d 311:284c 313:285c
    314:285d 315:285e 330:300h 331:300i 332:300k 333:315c 334:320b 341:368a 345:336a 352:374c
    353:300f 354:299a 355:576b 356:617a 358:186c 359:374a 360:374b 361:370a 364:320d 365:316a
    370:368b 376:374d 377:374e 378:317d 379:373a 380:374f 381:123a 388:384a 394:383a 395:300g
    396:385f 397:385g 398:416e 399:385i 400:372a 401:375e 402:385e 403:385c 404:385d 406:516b
    407:386c 412:386b 413:387a 414:385p 415:387b 421:417b 427:417a 428:421b 448:375a 460:454a
    477:479a"""

# For these, "sinfonia" is a keyboard piece or the opening of a longer work.
BEFORE_THE_SYMPHONY = listed("""
    Albinoni Bach Buxtehude Corelli Handel Monteverdi Purcell Scarlatti Schütz Telemann Vivaldi""")
# Their sonatas have one movement.
SHORT_SONATAS = listed("Cimarosa Gabrieli Scarlatti Seixas Soler")
