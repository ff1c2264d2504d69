"""Trains and evaluates the lyricist and its ranker."""
