"""What the workers share that store facts."""

from ledger.jobs.workers import Worker


class StoringWorker(Worker):
    """They need the same lock, and the graphs follow what they store."""

    lane = "project"
    waits_for = ()
    parts = ("graph",)
