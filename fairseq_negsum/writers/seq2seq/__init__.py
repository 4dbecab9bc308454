"""Any Hugging Face encoder-decoder, from tokens to tokens: under transformers, or under CTranslate2."""
