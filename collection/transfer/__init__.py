"""Bringing work into a study, and taking its dataset out."""
