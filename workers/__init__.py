"""The built-in workers, found through the `ledger.workers` entry points."""
