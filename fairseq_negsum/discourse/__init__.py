"""EDUs, discourse dependencies and coreference: built in, from stanza, or imported."""
