"""Readers of users' files: spreadsheets, bid files and market files."""
