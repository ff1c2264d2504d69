"""Trains and measures the ear."""
