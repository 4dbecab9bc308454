"""What all other folders speak of: turns, records, sentences, words and vocabularies."""
