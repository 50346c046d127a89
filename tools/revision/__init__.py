"""`make revision`: writes the open migration, from how sql/ differs from the released schema."""
