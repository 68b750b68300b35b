-- Times are milliseconds since 1970, on the database's clock. `settings`, `brief`, `progress` and `body` are JSON.
CREATE TABLE projects (
    id           TEXT PRIMARY KEY,
    simultaneity BIGINT NOT NULL,
    quiesced     BIGINT NOT NULL,
    settings     TEXT NOT NULL,
    -- Of a watched project: the commit that its next one must descend from.
    trusted_base TEXT
);

CREATE TABLE tasks (
    id        {serial},
    project   TEXT NOT NULL,
    brief     TEXT NOT NULL,
    follows   BIGINT,
    -- Keeps a task that a program files from being filed twice.
    filed_as  TEXT UNIQUE,
    state     TEXT NOT NULL,
    progress  TEXT NOT NULL,
    -- The project's, as they were when the task was launched.
    settings  TEXT,
    -- The release of the crew that launched it.
    pinned_to TEXT,
    tries     BIGINT NOT NULL,
    -- Its phase is one that a project has only one of at a time.
    is_alone  BIGINT NOT NULL,
    token     TEXT,
    -- When it may next be claimed: the end of its lease, or of a pause.
    due       BIGINT NOT NULL,
    created   BIGINT NOT NULL,
    updated   BIGINT NOT NULL
);
CREATE INDEX tasks_by_state ON tasks (state, id);
CREATE INDEX tasks_by_project ON tasks (project, state, id);

CREATE TABLE events (
    id   {serial},
    task BIGINT NOT NULL,
    time BIGINT NOT NULL,
    kind TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX events_by_task ON events (task, id);
