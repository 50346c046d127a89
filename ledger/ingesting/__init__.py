"""Taking in files as documents, for the workers to cut and extract."""
