"""A stand-in for Discord, on this machine. Start at `server.py`."""
