"""The well-known composers, whose names may be translated, transliterated or cut to a surname.

An entry is the given names, the surname after a comma, and the year of birth. A given name in
brackets is often left out, and a slash parts the forms of a surname. The surname alone never means
a composer who is marked with a star.
"""

COMPOSERS = """
    Isaac, Albéniz 1860; Tomaso Giovanni, Albinoni 1671; Charles Valentin, Alkan 1813;
    Johann Sebastian, Bach 1685; *Carl Philipp Emanuel, Bach 1714; *Johann Christian, Bach 1735;
    *Wilhelm Friedemann, Bach 1710; Mily, Balakirev 1837;
    Samuel, Barber 1910; Béla, Bartók 1881; Ludwig, Beethoven 1770; Vincenzo, Bellini 1801;
    (Louis) Hector, Berlioz 1803; Georges, Bizet 1838; Luigi, Boccherini 1743;
    Alexander, Borodin/Borodine 1833; Johannes, Brahms 1833; Benjamin, Britten 1913;
    Max, Bruch 1838; Anton, Bruckner 1824; (Johann) Friedrich, Burgmüller 1806;
    Ferruccio, Busoni 1866; Dieterich, Buxtehude 1637; William, Byrd 1540; Ferdinando, Carulli 1770;
    Emmanuel, Chabrier 1841; Frédéric François, Chopin 1810; Muzio, Clementi 1752;
    Aaron, Copland 1900; Arcangelo, Corelli 1653; François, Couperin 1668; *Louis, Couperin 1626;
    Carl, Czerny 1791; (Achille) Claude, Debussy 1862; Anton, Diabelli 1781;
    Gaetano, Donizetti 1797; John, Dowland 1563; Antonín, Dvořák 1841; Edward, Elgar 1857;
    Manuel, Falla 1876; Gabriel, Fauré 1845; César, Franck 1822; Girolamo, Frescobaldi 1583;
    George, Gershwin 1898; Mauro, Giuliani 1781; Alexander, Glazunov 1865; Mikhail, Glinka 1804;
    Christoph Willibald, Gluck 1714; Leopold, Godowsky 1870; Charles, Gounod 1818;
    Enrique, Granados 1867; Edvard, Grieg 1843; Georg Friedrich, Handel 1685;
    (Franz) Joseph, Haydn 1732; *(Johann) Michael, Haydn 1737; Paul, Hindemith 1895;
    Gustav, Holst 1874; Johann Nepomuk, Hummel 1778; Leoš, Janáček 1854; Scott, Joplin 1868;
    Aram, Khachaturian/Khatchatourian 1903; Friedrich, Kuhlau 1786; Franz, Liszt 1811;
    Jean Baptiste, Lully 1632; Gustav, Mahler 1860; Jules, Massenet 1842; Nikolai, Medtner 1880;
    (Jakob) (Ludwig) Felix, Mendelssohn/Mendelssohn Bartholdy 1809; Olivier, Messiaen 1908;
    Claudio, Monteverdi 1567; Moritz, Moszkowski 1854; Wolfgang Amadeus, Mozart 1756;
    *(Johann) (Georg) Leopold, Mozart 1719; Modest, Mussorgsky 1839; Jacques, Offenbach 1819;
    Johann, Pachelbel 1653; Niccolò, Paganini 1782; Giovanni Pierluigi, Palestrina 1525;
    Giovanni Battista, Pergolesi 1710; Francis, Poulenc 1899; Sergei, Prokofiev 1891;
    Giacomo, Puccini 1858; Henry, Purcell 1659; Sergei, Rachmaninov 1873;
    Jean Philippe, Rameau 1683; (Joseph) Maurice, Ravel 1875; Max, Reger 1873;
    Nikolai, Rimsky Korsakov 1844; Gioachino, Rossini 1792; (Charles) Camille, Saint Saëns 1835;
    Erik, Satie 1866; (Giuseppe) Domenico, Scarlatti 1685; *Alessandro, Scarlatti 1660;
    Arnold, Schoenberg 1874; Franz Peter, Schubert 1797; *François, Schubert 1808;
    Robert Alexander, Schumann 1810;
    *Clara, Schumann 1819; Heinrich, Schütz 1585; Alexander, Scriabin/Scriabine 1872;
    Dmitri, Shostakovich 1906; Jean, Sibelius 1865; Bedřich, Smetana 1824; Antonio, Soler 1729;
    Fernando, Sor 1778; Johann, Strauss I 1804; Johann, Strauss II 1825; Richard, Strauss 1864;
    Igor, Stravinsky 1882; Thomas, Tallis 1505; Francisco, Tárrega 1852; Giuseppe, Tartini 1692;
    Pyotr Ilyich, Tchaikovsky 1840; Georg Philipp, Telemann 1681; Ralph, Vaughan Williams 1872;
    Giuseppe, Verdi 1813; Heitor, Villa Lobos 1887; Antonio, Vivaldi 1678;
    (Wilhelm) Richard, Wagner 1813; Carl Maria, Weber 1786; Anton, Webern 1883"""
