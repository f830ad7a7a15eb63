"""The project folder: layers, store, SPARQL and export."""
