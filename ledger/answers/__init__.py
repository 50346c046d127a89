"""Answers that cite. A model may word them, but only what was retrieved counts as evidence."""
