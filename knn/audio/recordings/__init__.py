"""Turns a teacher's recordings into takes, accepting only readings that match the script."""
