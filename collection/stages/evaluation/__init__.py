"""The stage in which people judge trained models."""
