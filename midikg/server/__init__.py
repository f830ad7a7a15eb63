"""The web front of a project: a SPARQL endpoint, Linked Data pages and a review desk."""
