"""The nodes that describe a piece's music: what they are, and how they are found."""
