"""The ear, lyricists, rankers, prosody, songs and covers."""
