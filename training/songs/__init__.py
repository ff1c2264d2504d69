"""Trains and evaluates the song writer and GENREator's GPT-2, and fetches lyrics for them."""
