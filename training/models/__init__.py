"""Fine-tuning a seq2seq model, and running the result."""
