"""What the matcher knows about composers before it sees a catalogue."""

# Surnames that mark a folder or the start of a file name as a composer's.
WELL_KNOWN = """
    Albéniz Albinoni Alkan Bach Balakirev Barber Bartók Beethoven Bellini Berlioz Bizet Boccherini
    Borodin Brahms Britten Bruch Bruckner Burgmüller Busoni Buxtehude Byrd Carulli Chabrier Chopin
    Clementi Copland Corelli Couperin Czerny Debussy Diabelli Donizetti Dowland Dvořák Elgar Falla
    Fauré Franck Frescobaldi Gershwin Giuliani Glazunov Glinka Gluck Godowsky Gounod Granados Grieg
    Handel Haydn Hindemith Holst Hummel Janáček Joplin Kuhlau Liszt Lully Mahler Massenet Medtner
    Mendelssohn Messiaen Monteverdi Moszkowski Mozart Mussorgsky Offenbach Pachelbel Paganini
    Palestrina Pergolesi Poulenc Prokofiev Puccini Purcell Rachmaninov Rameau Ravel Reger Rimsky
    Rossini Saëns Satie Scarlatti Schoenberg Schubert Schumann Schütz Scriabin Shostakovich Sibelius
    Smetana Soler Sor Strauss Stravinsky Tallis Tárrega Tartini Tchaikovsky Telemann Verdi Vivaldi
    Wagner Weber Webern""".split()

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
PROLIFIC = {
    "Bach": "prelude fugue concerto sonata suite minuet fantasia chorale",
    "Beethoven": "sonata quartet variations bagatelle",
    "Boccherini": "quintet quartet symphony sonata concerto",
    "Chopin": "mazurka etude waltz nocturne polonaise prelude",
    "Clementi": "sonata sonatina",
    "Corelli": "sonata concerto",
    "Handel": "sonata suite concerto minuet",
    "Haydn": "symphony sonata quartet trio concerto divertimento mass",
    "Mozart": "symphony sonata concerto quartet divertimento serenade minuet mass march",
    "Scarlatti": "sonata",
    "Schubert": "sonata quartet waltz impromptu",
    "Scriabin": "prelude etude mazurka",
    "Soler": "sonata",
    "Tartini": "sonata concerto",
    "Telemann": "sonata concerto suite overture",
    "Vivaldi": "concerto sonata symphony",
}
