"""The one registry of prefixes. Plain strings, so that importing it costs nothing."""

MK = "https://w3id.org/midikg/ontology#"
# Everything that we mint lies under BASE, which `--base` replaces on the way out.
BASE = "https://w3id.org/midikg/id/"
LAYER = BASE + "layer/"

MIDI = "http://purl.org/midi-ld/midi#"
PIECE = "http://purl.org/midi-ld/piece/"
FILE = "http://purl.org/midi-ld/file/"
NOTE = "http://purl.org/midi-ld/notes/"
PROGRAM = "http://purl.org/midi-ld/programs/"

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
DCTERMS = "http://purl.org/dc/terms/"
PROV = "http://www.w3.org/ns/prov#"
VOID = "http://rdfs.org/ns/void#"
FOAF = "http://xmlns.com/foaf/0.1/"
MO = "http://purl.org/ontology/mo/"
CHORD = "http://purl.org/ontology/chord/"
EVENT = "http://purl.org/NET/c4dm/event.owl#"
TIMELINE = "http://purl.org/NET/c4dm/timeline.owl#"
SCHEMA = "https://schema.org/"
FRBR = "http://purl.org/vocab/frbr/core#"
DCAT = "http://www.w3.org/ns/dcat#"
KEYS = "http://purl.org/NET/c4dm/keys.owl#"
MUS = "http://data.doremus.org/ontology#"
EFRBROO = "http://erlangen-crm.org/efrbroo/"
ECRM = "http://erlangen-crm.org/current/"

PREFIXES = {
    "mk": MK,
    "midi": MIDI,
    "piece": PIECE,
    "note": NOTE,
    "program": PROGRAM,
    "layer": LAYER,
    "field": BASE + "field/",
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "dcterms": DCTERMS,
    "prov": PROV,
    "void": VOID,
    "foaf": FOAF,
    "mo": MO,
    "chord": CHORD,
    "event": EVENT,
    "tl": TIMELINE,
    "schema": SCHEMA,
    "frbr": FRBR,
    "dcat": DCAT,
    "keys": KEYS,
    "mus": MUS,
    "efrbroo": EFRBROO,
    "ecrm": ECRM,
}
