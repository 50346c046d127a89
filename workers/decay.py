"""Revisits the facts whose scores may have fallen under `min_score`, or behind a rival's."""

from .due import DueWorker


class Decay(DueWorker):
    pass
