"""Getting drafts within the budget."""
