"""The rules: who may work, claims, sittings, submitting, verdicts, an item's state, and what each costs."""
