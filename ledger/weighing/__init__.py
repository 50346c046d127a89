"""Estimating sources' weights from how they fare against each other, and finding those that copy."""
