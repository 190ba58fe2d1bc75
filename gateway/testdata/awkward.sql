-- What a dump could get wrong; a child comes before its parent.
PRAGMA foreign_keys=OFF;
PRAGMA journal_mode = WAL;
PRAGMA user_version = 7;
BEGIN TRANSACTION;
CREATE TABLE child (parent REFERENCES "pa""rent" (code), twice AS (parent || parent));
CREATE TABLE "pa""rent" (id INTEGER PRIMARY KEY AUTOINCREMENT, code);
CREATE UNIQUE INDEX codes ON "pa""rent" (code);
INSERT INTO child VALUES ('a;');
INSERT INTO "pa""rent" VALUES (1, 'a;'), (70, 'gone');
DELETE FROM "pa""rent" WHERE id = 70;
CREATE TABLE cells (v);
INSERT INTO cells VALUES (9223372036854775807), (-9223372036854775808), (1.0), (0.1 + 0.2), (-9e999), (NULL), (''), (X''),
  ('it''s' || char(13, 10) || '\n é'), ('a' || char(0) || 'b'), (CAST(X'ff' AS TEXT)), (randomblob(200000));
CREATE TRIGGER echo AFTER INSERT ON cells BEGIN INSERT INTO child VALUES (NULL); END;
CREATE VIEW texts AS SELECT v FROM cells WHERE typeof(v) = 'text' -- and no more
;
CREATE VIRTUAL TABLE search USING fts5(body);
INSERT INTO search (rowid, body) VALUES (5, 'needle in hay');
CREATE VIRTUAL TABLE outside USING fts5(text, content=many, content_rowid=n);
CREATE TABLE many (n INTEGER PRIMARY KEY, text) WITHOUT ROWID;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000) INSERT INTO many SELECT i, hex(randomblob(40)) FROM n;
INSERT INTO outside (outside) VALUES ('rebuild');
-- As sqlite3 dumps a virtual table.
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','f','f',0,'CREATE VIRTUAL TABLE f using fts5(x)');
CREATE TABLE IF NOT EXISTS 'f_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO f_data VALUES(1,X'0102');
CREATE TABLE IF NOT EXISTS 'f_content'(id INTEGER PRIMARY KEY, c0);
INSERT INTO f_content VALUES(9,'needle hay');
CREATE TABLE IF NOT EXISTS 'f_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO f_config VALUES('rank','bm25(10.0)');
INSERT INTO f_config VALUES('version',4);
PRAGMA writable_schema=OFF;
COMMIT;
VACUUM
