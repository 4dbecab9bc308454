"""Model-written chats, each with sentences as `{true|false}`. Only tuning.txt helped to set the checker."""
