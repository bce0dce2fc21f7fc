"""Encodes segments, and muxes them with audio into MP4 files."""
