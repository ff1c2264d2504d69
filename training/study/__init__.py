"""Blind comparisons of the engines: by listeners on a page, and by graders on sheets."""
