-- Each version of the instructions that was handed out. Its id is its number.
CREATE TABLE instructions (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    content TEXT NOT NULL,
    first_shown_at REAL NOT NULL
);
-- Null for imported work, and for work from before versions were kept.
ALTER TABLE claims ADD COLUMN instructions_version INTEGER REFERENCES instructions;
ALTER TABLE submissions ADD COLUMN instructions_version INTEGER REFERENCES instructions;
-- Which questions the answers are to.
ALTER TABLE quiz_tries ADD COLUMN edition TEXT;

ALTER TABLE objects ADD COLUMN retired INTEGER NOT NULL DEFAULT 0;
