"""Users' files to typed records: the one reader behind every command."""
