"""The one audio format that front ends hand to a jam: mono, 16-bit, 48 kHz, as bytes."""

RATE = 48_000
BYTES_A_SECOND = 2 * RATE
CLIP_SECONDS = 10
SHORTEST_CLIP_SECONDS = 4
