"""Model folders, the engines that summarize with them, and their evidence."""
