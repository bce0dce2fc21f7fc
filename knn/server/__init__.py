"""The loopback HTTP servers behind the `watch` and `record` commands."""
