"""Reading facts and their lineage. The rules themselves are in sql/."""
