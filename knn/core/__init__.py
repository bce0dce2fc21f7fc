"""Diagnostics, paths, atomic writes, subprocesses and logging. It imports no other package."""
