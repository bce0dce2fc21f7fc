"""The on-disk cache, its serialization format, and memoization of computed facts."""
