"""The objects that one scene draws, in a module with that scene's name.

A figure keeps its parts as attributes. A method that returns an `Animation` changes nothing on
screen until the scene plays the result. A `*_progress` signal runs from 0 to 1. Positions are in
frame units, with the origin at the centre of the frame; `points` are in data coordinates.
"""
