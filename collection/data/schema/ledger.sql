-- Every cent that the study has promised or spent. key names the thing paid for, so it is entered once.
CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('reward', 'bonus', 'fee', 'llm')),
    worker_id INTEGER REFERENCES workers,
    cents INTEGER NOT NULL CHECK (typeof(cents) = 'integer' AND cents >= 0),
    state TEXT NOT NULL CHECK (state IN ('reserved', 'owed', 'sending', 'paid', 'void')),
    at REAL NOT NULL
);
CREATE INDEX ledger_by_worker ON ledger (worker_id, state);

-- Summed as rows change, because every arrival checks the budget.
CREATE TABLE ledger_totals (kind TEXT, state TEXT, cents INTEGER NOT NULL, PRIMARY KEY (kind, state));
CREATE TRIGGER total_new_entry AFTER INSERT ON ledger BEGIN
    INSERT INTO ledger_totals VALUES (NEW.kind, NEW.state, NEW.cents)
    ON CONFLICT DO UPDATE SET cents = cents + NEW.cents;
END;
CREATE TRIGGER total_changed_entry AFTER UPDATE OF state, cents ON ledger BEGIN
    UPDATE ledger_totals SET cents = cents - OLD.cents WHERE kind = OLD.kind AND state = OLD.state;
    INSERT INTO ledger_totals VALUES (NEW.kind, NEW.state, NEW.cents)
    ON CONFLICT DO UPDATE SET cents = cents + NEW.cents;
END;
