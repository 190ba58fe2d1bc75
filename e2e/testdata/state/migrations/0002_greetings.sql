-- A trigger's semicolons do not end it.
ALTER TABLE guests ADD COLUMN greeting TEXT DEFAULT 'welcome';
CREATE TRIGGER positive BEFORE INSERT ON guests BEGIN
  SELECT RAISE(ABORT, 'no such ticket; sorry') WHERE new.ticket < 1;
END;
