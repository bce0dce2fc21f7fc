"""Exports stills, looping GIFs and the storyboard."""
