"""Cleanup, splits, import, dataset export and LIGHT formats."""
