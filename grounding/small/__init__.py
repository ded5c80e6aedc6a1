"""The default drafter: a small seq2seq model with an adapter that was trained to ground."""
