"""Drafts from a prompted chat model, behind an endpoint or on this machine."""
