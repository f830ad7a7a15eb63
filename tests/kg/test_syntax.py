import csv
import io
import unicodedata

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import example, given, settings
from hypothesis import strategies as st

from midikg import InputError, Project
from midikg.io.tables import column_name
from midikg.io.tables.reading import clean
from midikg.kg.results import write_tsv
from midikg.kg.syntax import read_rdf, serialize
from midikg.mappings.iris import field_iri
from midikg.ontology.namespaces import BASE, RDFS
from midikg.steps.validating import validate
from tests.songs import song

RDFLIB_NAMES = {
    **{".ttl": "turtle", ".n3": "n3", ".trig": "trig", ".nt": "nt", ".nq": "nquads"},
    **{".jsonld": "json-ld", ".rdf": "xml"},
}
_CHARACTERS = st.characters(exclude_categories=["Cs"]) | st.sampled_from(
    "\"'\\<>&%#/.:_-~ \r\n\t\0\x1b\x85\u2028\uffff19"
)
# The first letter keeps a name apart from the built-in columns, and a value from meaning unknown.
_NAMES = st.text(_CHARACTERS, max_size=5).map("q".__add__)
_VALUES = st.text(_CHARACTERS.filter(lambda character: character != "|"), max_size=8)
AWKWARD = ["tempo (bpm)", "2019", "No.", "жанр", "год", "top 10", "année", "a~", "-", "..", "調"]


def as_text(term):
    return str(term) if isinstance(term, rdflib.term.Identifier) else term.value


def strings(triples):
    """Numbers are left out, as rdflib rewrites their digits."""
    return {
        tuple(map(as_text, triple))
        for triple in triples
        if str(getattr(triple[2], "datatype", None) or "string").rstrip(">").endswith("string")
    }


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@settings(max_examples=4)
@example([(name, "a\r\nb\rc \x1b[1m<&]]> \\ \u2028.") for name in AWKWARD])
@given(st.lists(st.tuples(_NAMES, _VALUES), min_size=15, max_size=15))
def test_any_column_and_value_reads_back_alike_in_every_syntax(tmp_path_factory, cells):
    folder = tmp_path_factory.mktemp("export")
    row = {column_name(clean(name)): "v" + value for name, value in cells}
    (folder / "a.mid").write_bytes(song(bars=1))
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table, quoting=csv.QUOTE_ALL).writerows(
            [["path", *row], ["a.mid", *row.values()]]
        )
    project = Project(folder / "p.kg")
    project.add(folder / "a.mid", labels=folder / "labels.csv")

    graphs = []
    for suffix, name in RDFLIB_NAMES.items():
        project.export(path := folder / f"graph{suffix}")
        graphs.append(strings(tuple(quad.triple) for quad in read_rdf(path)))
        graphs.append(strings(quad[:3] for quad in rdflib.Dataset().parse(path, format=name)))

    assert all(graph == graphs[0] for graph in graphs)
    labels = {subject: text for subject, verb, text in graphs[0] if verb == RDFS + "label"}
    stated = {verb: labels.get(value, value) for _, verb, value in graphs[0]}
    for name, value in row.items():
        found = unicodedata.normalize("NFC", stated[field_iri(name)])
        assert found.split() == clean(value).split()


def test_only_a_field_that_xml_cannot_name_gets_a_longer_iri():
    names = ("mood", "artist group", "année", "no.", "op2", "2019", "tempo (bpm)")
    assert [field_iri(name).removeprefix(BASE + "field/") for name in names] == [
        *("mood", "artist%20group", "ann%C3%A9e", "no.", "op2"),
        *("2019/value", "tempo%20%28bpm%29/value"),
    ]


@pytest.mark.parametrize(("verb", "text"), [("http://a.org/1", "a"), ("http://a.org/p", "\x1b")])
def test_what_xml_cannot_hold_is_refused(verb, text):
    triple = ox.Triple(ox.NamedNode("http://a.org/s"), ox.NamedNode(verb), ox.Literal(text))
    with pytest.raises(InputError, match="cannot hold"):
        serialize([triple], io.BytesIO(), ox.RdfFormat.RDF_XML)


@pytest.mark.parametrize("element", ['<f: xmlns:f="http://a.org/1">a</f:>', "<mk:a>\x1b</mk:a>"])
def test_malformed_xml_is_not_valid(tmp_path, element):
    (tmp_path / "g.rdf").write_text(
        f'<rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:mk="https://w3id.org/midikg/ontology#">'
        f'<rdf:Description rdf:about="http://a.org/s">{element}</rdf:Description></rdf:RDF>'
    )
    with pytest.raises(InputError, match="not valid RDF/XML"):
        validate(tmp_path / "g.rdf")


def test_tsv_results_hold_no_formula_and_the_same_values():
    query = r'SELECT * { VALUES ?v { "=1+1" "+A1" "-x"@en "@a" " =1" "\u009b" "ok" -5 0.5 UNDEF } }'
    stream = io.BytesIO()
    write_tsv(ox.Store().query(query), stream)
    text = stream.getvalue().decode()
    cells = [row[0] for row in csv.reader(text.splitlines(), delimiter="\t") if row]
    assert [cell for cell in cells if cell.strip()[0] in "=+-@\x9b"] == ["-5"]
    back = ox.parse_query_results(text, ox.QueryResultsFormat.TSV)
    assert [row[0] for row in back] == [row[0] for row in ox.Store().query(query)]
