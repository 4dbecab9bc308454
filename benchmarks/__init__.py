"""Measurements. docs/results.md has each command with its figures."""
