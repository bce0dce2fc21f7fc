"""Upgrades a lesson by a three-way merge of its files, its release's and the current ones."""
