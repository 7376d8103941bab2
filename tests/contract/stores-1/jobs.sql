PRAGMA application_id = 1869637479;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE jobs (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, command TEXT, title TEXT, request TEXT, date TEXT, state TEXT, message TEXT);
INSERT INTO "jobs" VALUES(1,'4573fee768eb4bcc03bafddd5db306a2','compare','add 128','{"operators": ["add"], "shapes": ["128"], "impls": ["native"], "max_time_s": 0.01}','2026-12-29T08:01:28Z','done','native is right and takes 27.1 ns.');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
COMMIT;
