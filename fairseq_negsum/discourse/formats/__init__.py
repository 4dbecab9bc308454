"""Users' own annotations, from other tools' files."""
