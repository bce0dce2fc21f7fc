"""The schema of lesson.toml, and the validation of its colours, fonts and logo."""
