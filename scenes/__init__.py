"""The bundled scenes, one in each file. lesson.toml lists the scenes of each cut, in order."""
