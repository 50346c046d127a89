"""The write path: records are checked here, and go to the database in batches."""
