"""Rules that depend on the language: spelling, sentence boundaries and text normalisation."""
