"""Reaching PostgreSQL: engines, transactions, a caller's session and replicas."""
