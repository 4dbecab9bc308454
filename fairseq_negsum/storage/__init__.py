"""Folders that describe themselves, and are never seen half written."""
