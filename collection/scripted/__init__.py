"""Scripted workers, and the demo that they play."""
