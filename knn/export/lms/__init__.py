"""Exports embed snippets and packages for learning management systems and site generators."""
