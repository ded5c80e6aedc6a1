"""The parts of collection.py: one crowd, and each server that it is set on."""
