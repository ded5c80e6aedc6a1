"""Collect USEEVENTS and train world models on them."""
