"""Turning files into documents."""
