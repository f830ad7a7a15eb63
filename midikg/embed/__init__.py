"""Graph to walks to vectors, and similarity. Knows no music."""
