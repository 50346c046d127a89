"""Load folders that ship with the package."""
