"""A study's folder: its settings, its own texts and its backups."""
