"""What is known about pieces: claims, links, decisions, and the resolver. No I/O."""
