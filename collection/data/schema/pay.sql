CREATE TABLE payouts (id INTEGER PRIMARY KEY, at REAL NOT NULL, confirmed_at REAL);

-- The primary key is what keeps an amount from ever being on two sheets.
CREATE TABLE payout_entries (
    entry_id INTEGER PRIMARY KEY REFERENCES ledger,
    payout_id INTEGER NOT NULL REFERENCES payouts
);
CREATE INDEX entries_by_payout ON payout_entries (payout_id);
