"""Whether a summary follows from its source."""
