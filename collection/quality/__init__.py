"""Flags, planted errors, suggestions, agreement and withdrawal."""
