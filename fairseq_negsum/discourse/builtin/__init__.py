"""The built-in annotators: small networks over spaCy's analysis, trained on GUM."""
