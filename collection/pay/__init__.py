"""The ledger, payout sheets, bonuses and forecasts."""
