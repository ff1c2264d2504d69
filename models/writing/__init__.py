"""From a mood and a steering to the lines that are shown: orders, checks and ranking."""
