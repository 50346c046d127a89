"""Spreading a ledger's tables over the nodes of a Citus cluster, by tenant."""
