"""Hourly pay, top-ups, payout sheets and the forecast."""
