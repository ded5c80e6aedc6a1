-- Which drafted fields a grounding changed, as JSON of label to true or false. Derived by field_changes.py.
CREATE TABLE field_changes (
    submission_id INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    fields TEXT NOT NULL
);
