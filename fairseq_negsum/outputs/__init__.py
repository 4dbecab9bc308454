"""Results to JSON, tables, Markdown and pages."""
