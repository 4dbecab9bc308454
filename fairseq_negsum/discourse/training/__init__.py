"""Trains and evaluates the built-in annotators: `run/annotators.sh`."""
