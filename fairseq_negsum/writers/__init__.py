"""Whatever turns a prompt into text, with its download and conversion."""
