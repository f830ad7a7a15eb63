"""What names and embedded text say: titles, people, credits and lyrics."""
