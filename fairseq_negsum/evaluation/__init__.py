"""`score` and `compare`, over the metrics and the checker."""
