"""From a file's bytes to rows and values, and back."""
