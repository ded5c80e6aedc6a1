"""Each file makes one format of study.db from the one before. A released file is never edited.

`NNNN_name.sql` is run statement by statement; `NNNN_name.py` has `migrate(db: Database) -> None`.
"""
