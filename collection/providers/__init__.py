"""How people arrive: by invitation, or from Prolific."""
