"""Queued work: what a worker is, the loop that runs the workers, and their state."""
