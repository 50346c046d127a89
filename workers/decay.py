"""Revisits the facts whose scores may have fallen under `min_score`, or behind a rival's."""

from ledger.workers.due import DueWorker


class Decay(DueWorker):
    pass
