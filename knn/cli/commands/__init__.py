"""A module for each command, with `run` and, if it takes any, `add_arguments`.

The command line imports only the one that it runs.
"""

COMMAND_SUMMARIES = {
    "render": "render every cut, or some scenes alone",
    "storyboard": "write a contact sheet, with a frame at each cue",
    "facts": "print every quoted number, and whether each claim holds",
    "check": "find every error in the settings and the script, without rendering",
    "watch": "serve a preview page that follows each save",
    "embed": "write the files and the snippet that a course platform needs",
    "slides": "write a slide deck, as PowerPoint and as a web page, and a handout",
    "still": "save one moment of a scene as an image",
    "loop": "save a scene as a short silent loop",
    "quiz": "write the quiz for Moodle and for Canvas",
    "words": "print the words to read aloud, with the numbers filled in",
    "record": "serve a page that prompts each sentence and records your voice",
    "init": "create a lesson to edit, optionally on your own table",
    "eject": "copy a bundled scene or template into the lesson, to edit it",
    "tidy": "delete the takes that no sentence uses any more",
    "upgrade": "bring a lesson from an earlier release up to date, keeping the originals",
}
