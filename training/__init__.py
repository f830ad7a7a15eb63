"""Scripts that train the models that midikg ships."""
