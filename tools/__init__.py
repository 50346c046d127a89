"""Programs for the maintainers. They are not part of the package."""
