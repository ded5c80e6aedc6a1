-- The researcher's questions as they stood when work was handed out. A claim's payload names its set.
CREATE TABLE question_sets (id INTEGER PRIMARY KEY, questions TEXT NOT NULL UNIQUE);

-- Answers to them, and the extra fields of imported work.
CREATE TABLE extras (
    submission_id INTEGER NOT NULL REFERENCES submissions,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (submission_id, name)
);

-- Who has answered or skipped the survey.
CREATE TABLE surveyed (worker_id INTEGER PRIMARY KEY REFERENCES workers);
CREATE TABLE survey_answers (
    worker_id INTEGER NOT NULL REFERENCES workers,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    is_free_text INTEGER NOT NULL
);
CREATE INDEX survey_answers_by_worker ON survey_answers (worker_id);
