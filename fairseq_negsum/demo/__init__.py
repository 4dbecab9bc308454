"""`negsum demo` and its sample. A language model wrote the sample for this project; its people are invented."""
