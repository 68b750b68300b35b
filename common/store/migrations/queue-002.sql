CREATE INDEX tasks_by_update ON tasks (state, updated);
