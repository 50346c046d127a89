"""This code's revision, and the one that a test may add after it."""

from ledger.schema import migrating

CURRENT = migrating.REVISION
NEXT = f"{int(CURRENT) + 1:04}"
