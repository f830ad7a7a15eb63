"""Files, archives, tables and workers. Knows neither music nor RDF."""
