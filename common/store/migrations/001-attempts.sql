-- `token` is the attempt's identity. It is also kept in the attempt's folder, so a moved record still finds its seal.
CREATE TABLE attempts (
    token     TEXT PRIMARY KEY,
    phase_dir TEXT NOT NULL,
    attempt   TEXT NOT NULL,
    began     TEXT NOT NULL,
    seal      TEXT
);
