"""What the notes mean: key, chords, metre, motifs and versions."""
