"""MIDI2vec (Lisena, Meroño-Peñuela and Troncy, 2022), as published."""
