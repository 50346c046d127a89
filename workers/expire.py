"""Revisits the facts at which a window has opened or closed, or a TTL has run out."""

from .due import DueWorker


class Expire(DueWorker):
    pass
