"""What work there is: narration, grounding with its planted errors, and evaluation."""
