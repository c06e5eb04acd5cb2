"""Questions that a coach asks of a release: who is good, who is like whom, and where a squad is thin."""
