"""What users write and get back, and who they are. Nothing here needs a database."""
