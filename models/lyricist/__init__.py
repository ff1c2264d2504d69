"""The default lyricist: a small language model that writes lines and judges them as it goes."""
