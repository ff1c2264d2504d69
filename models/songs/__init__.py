"""Whole songs: what one is, how it is written, and how it is read and printed."""
