"""Tamper evidence: checkpoints, proofs, and checking records against the log."""
