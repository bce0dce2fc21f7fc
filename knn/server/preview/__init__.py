"""The live preview of the `watch` command: a page that shows a draft of a scene after each save.

The server process runs `routes`, `scheduler`, `file_watcher` and `state`. For each save, the
scheduler runs `builder` in a new process, which reports back with the types in `messages`.
"""
