"""Studies: their record, their Mephisto runs, review and pay."""
