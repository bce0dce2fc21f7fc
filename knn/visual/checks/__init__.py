"""Layout checks: overlap, margins, text size and contrast."""
