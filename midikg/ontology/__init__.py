"""Namespaces, the OWL ontology and the SHACL shapes."""
