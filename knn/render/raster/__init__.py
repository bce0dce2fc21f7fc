"""Rasterizes display lists with Cairo."""
