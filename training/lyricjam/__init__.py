"""Trains and measures the LyricJam engines."""
