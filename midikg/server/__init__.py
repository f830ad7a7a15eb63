"""The SPARQL endpoint, Linked Data pages and review desk."""
