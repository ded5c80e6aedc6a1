-- How many payments of this amount on the submission are known not to be this bonus.
ALTER TABLE sitting_bonuses ADD COLUMN others INTEGER NOT NULL DEFAULT 0;
-- Whether it is in doubt without having been sent, because an equal one showed first.
ALTER TABLE sitting_bonuses ADD COLUMN is_held INTEGER NOT NULL DEFAULT 0;
