"""The schema as it is today, one object a file. Databases are built from the migrations, never from here."""
