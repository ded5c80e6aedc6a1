"""LLM drafts of groundings."""
