"""Parses script.md into sentences, cues, claims and labels."""
