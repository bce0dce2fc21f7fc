"""Renders a narrated video lesson on k-nearest neighbours. See docs/architecture.md."""
