from tests.support.recordings import ambiguous_recording, reader, talk  # noqa: F401
