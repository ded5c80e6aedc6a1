"""Recruiting and paying through Prolific, and a fake of it to rehearse against."""
