"""Metrics, intervals, tables and the report."""
