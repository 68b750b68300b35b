//! What every database must do.

mod server;

use std::sync::mpsc;
use std::time::Duration;

use self::server::Server;
use super::*;

const MINUTE: Duration = Duration::from_secs(60);

/// Opens one more connection to a fresh database.
type Open<'a> = &'a (dyn Fn() -> Queue + Sync);

macro_rules! conformance {
    ($($name:ident),+ $(,)?) => {
        mod sqlite {$(
            #[test]
            fn $name() {
                let home = tempfile::tempdir().unwrap();
                super::$name(&|| super::Queue::in_home(home.path()).unwrap());
            }
        )+}
        mod postgres {$(
            #[test]
            fn $name() {
                let database = super::Database::at(&super::Server::shared().new_database(), &|_| None).unwrap();
                super::$name(&|| super::Queue::in_database(&database).unwrap());
            }
        )+}
    };
}

conformance!(
    racing_workers_open_it_at_once_and_never_pass_simultaneity,
    a_lease_that_was_taken_over_can_write_nothing,
    a_task_waits_for_the_one_it_follows_and_for_a_quiesced_project,
    a_project_merges_one_task_at_a_time,
    a_running_task_stays_with_its_settings_and_its_release,
    a_listener_hears_of_another_connections_change,
    a_newer_queue_is_used_if_it_allows_that_and_else_refused,
    a_migration_that_shuts_out_older_programs_waits_for_their_tasks,
    a_named_task_is_filed_once_and_a_base_moves_only_from_where_it_is,
    a_copy_of_a_home_has_every_column_of_every_row,
);

fn project(simultaneity: i64) -> ProjectRow {
    ProjectRow {
        id: "shop".to_owned(),
        simultaneity,
        quiesced: false,
        settings: "first".to_owned(),
    }
}

fn file(queue: &mut Queue, follows: Option<i64>) -> i64 {
    queue
        .add_task(&NewTask {
            project: "shop".to_owned(),
            brief: "'; DROP TABLE tasks; -- $1 {now}".to_owned(),
            follows,
            ..NewTask::default()
        })
        .unwrap()
        .unwrap()
}

fn with_tasks(open: Open, simultaneity: i64, count: usize) -> Queue {
    let mut queue = open();
    queue.add_project(&project(simultaneity)).unwrap();
    for _ in 0..count {
        file(&mut queue, None);
    }
    queue
}

fn claim(queue: &mut Queue) -> Option<(Lease, TaskRow)> {
    queue.claim("1", true, MINUTE).unwrap()
}

fn ending(state: State) -> Completion {
    let events = vec![Event {
        kind: "note".to_owned(),
        body: "Ended".to_owned(),
    }];
    Completion {
        state,
        progress: "next".to_owned(),
        tries: 0,
        is_alone: false,
        pause: Duration::ZERO,
        events,
    }
}

fn racing_workers_open_it_at_once_and_never_pass_simultaneity(open: Open) {
    let work = || {
        let mut queue = with_tasks(open, 3, 4);
        std::iter::from_fn(|| claim(&mut queue))
            .map(|(_, task)| task.id)
            .collect::<Vec<_>>()
    };
    let mut claimed: Vec<i64> = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(work))
            .into_iter()
            .flat_map(|worker| worker.join().unwrap())
            .collect()
    });
    assert_eq!(claimed.len(), 3);
    claimed.sort();
    claimed.dedup();
    assert_eq!(claimed.len(), 3);
}

fn a_lease_that_was_taken_over_can_write_nothing(open: Open) {
    let mut queue = with_tasks(open, 1, 1);
    let (stale, _) = queue.claim("1", true, Duration::ZERO).unwrap().unwrap();
    let (fresh, task) = claim(&mut open()).unwrap();
    assert!(task.tries == 2 && task.brief.ends_with("$1 {now}"));
    let writes = [
        queue.renew(&stale, MINUTE),
        queue.checkpoint(&stale, "x", MINUTE),
        queue.complete(&stale, &ending(State::Done)),
        queue.release(&stale),
    ];
    assert!(
        writes.into_iter().all(|wrote| !wrote.unwrap())
            && queue.events(task.id, "note").unwrap().is_empty()
    );
    assert!(queue.release(&fresh).unwrap());
    assert_eq!(claim(&mut queue).unwrap().1.tries, 2);
}

fn a_task_waits_for_the_one_it_follows_and_for_a_quiesced_project(open: Open) {
    let mut queue = with_tasks(open, 5, 0);
    let first = file(&mut queue, None);
    let second = file(&mut queue, Some(first));
    let (lease, _) = claim(&mut queue).unwrap();
    assert!(
        claim(&mut queue).is_none()
            && queue.workload("1", true).unwrap().wait.unwrap() > MINUTE / 2
    );
    let quiesce = |queue: &mut Queue, quiesced| {
        queue
            .amend_project("shop", |old, _| {
                Ok::<_, ()>(Some(ProjectRow { quiesced, ..old }))
            })
            .unwrap()
    };
    quiesce(&mut queue, true);
    queue.complete(&lease, &ending(State::Done)).unwrap();
    assert!(claim(&mut queue).is_none() && queue.workload("1", true).unwrap().is_idle);
    quiesce(&mut queue, false);
    assert_eq!(claim(&mut queue).unwrap().1.id, second);
}

fn a_project_merges_one_task_at_a_time(open: Open) {
    let mut queue = with_tasks(open, 2, 2);
    for (lease, _) in [claim(&mut queue).unwrap(), claim(&mut queue).unwrap()] {
        queue
            .complete(
                &lease,
                &Completion {
                    is_alone: true,
                    ..ending(State::Running)
                },
            )
            .unwrap();
    }
    let (merging, _) = claim(&mut queue).unwrap();
    assert!(
        claim(&mut queue).is_none()
            && queue.workload("1", true).unwrap().wait.unwrap() > MINUTE / 2
    );
    queue.complete(&merging, &ending(State::Done)).unwrap();
    assert!(claim(&mut queue).is_some());
}

fn a_running_task_stays_with_its_settings_and_its_release(open: Open) {
    let mut queue = with_tasks(open, 1, 1);
    let (lease, task) = claim(&mut queue).unwrap();
    queue.complete(&lease, &ending(State::Running)).unwrap();
    let amend = |old, running| {
        (running == Some(task.id))
            .then_some(Some(ProjectRow {
                settings: "second".to_owned(),
                ..old
            }))
            .ok_or(())
    };
    assert_eq!(queue.amend_project("shop", amend).unwrap(), Some(Ok(())));
    assert!(queue.claim("2", true, MINUTE).unwrap().is_none());
    assert_eq!(
        queue
            .claim("1", false, MINUTE)
            .unwrap()
            .unwrap()
            .1
            .settings
            .as_deref(),
        Some("first")
    );
}

fn a_listener_hears_of_another_connections_change(open: Open) {
    let mut listener = open();
    let (sender, heard) = mpsc::channel();
    listener.listen(move || sender.send(()).is_ok()).unwrap();
    with_tasks(open, 1, 1);
    heard.recv_timeout(MINUTE).unwrap();
}

fn a_newer_queue_is_used_if_it_allows_that_and_else_refused(open: Open) {
    let mut queue = with_tasks(open, 1, 1);
    queue
        .backend
        .run("ALTER TABLE tasks ADD COLUMN novelty TEXT; UPDATE queue_version SET version = 99")
        .unwrap();
    assert!(claim(&mut open()).is_some());
    queue
        .backend
        .run("UPDATE queue_version SET oldest = 99; UPDATE tasks SET due = 0")
        .unwrap();
    assert!(
        claim(&mut queue).is_none() && queue.workload("1", true).is_err(),
        "not even by a worker that has it open"
    );
    assert!(matches!(
        Queue::on(queue.backend, MIGRATIONS),
        Err(Error::NewerQueue { needed: 99, .. })
    ));
}

fn a_migration_that_shuts_out_older_programs_waits_for_their_tasks(open: Open) {
    const ADDING: (&str, i64) = ("ALTER TABLE tasks ADD COLUMN novelty TEXT", 1);
    const BREAKING: Migrations = &[
        MIGRATIONS[0],
        MIGRATIONS[1],
        ADDING,
        ("DROP TABLE events", 4),
    ];
    let mut old = with_tasks(open, 1, 1);
    let (lease, task) = claim(&mut old).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| Queue::on(open().backend, &BREAKING[..3]).unwrap());
        }
    });
    assert!(
        matches!(Queue::on(open().backend, BREAKING), Err(Error::StillInUse { task: id }) if id == task.id)
    );
    assert!(old.complete(&lease, &ending(State::Done)).unwrap());
    let new = Queue::on(open().backend, BREAKING).unwrap();
    assert!(matches!(
        Queue::on(new.backend, MIGRATIONS),
        Err(Error::NewerQueue {
            needed: 4,
            known: 2
        })
    ));
}

fn a_named_task_is_filed_once_and_a_base_moves_only_from_where_it_is(open: Open) {
    let mut queue = with_tasks(open, 1, 0);
    let task = NewTask {
        project: "shop".into(),
        filed_as: Some("once".into()),
        is_parked: true,
        ..NewTask::default()
    };
    assert!(queue.add_task(&task).unwrap().is_some() && queue.add_task(&task).unwrap().is_none());
    assert!(
        queue.task_filed_as("once").unwrap().unwrap().state == State::Parked
            && claim(&mut queue).is_none()
    );
    let moves = [(None, "a"), (None, "b"), (Some("a"), "c")];
    assert_eq!(
        moves.map(|(from, to)| queue.move_trusted_base("shop", from, to).unwrap()),
        [true, false, true]
    );
    assert_eq!(queue.trusted_base("shop").unwrap().as_deref(), Some("c"));
}

fn a_copy_of_a_home_has_every_column_of_every_row(open: Open) {
    let home = tempfile::tempdir().unwrap();
    let mut source = with_tasks(&|| Queue::in_home(home.path()).unwrap(), 1, 450);
    let mut target = open();
    source.move_trusted_base("shop", None, "a").unwrap();
    let (lease, _) = claim(&mut source).unwrap();
    assert_eq!(
        source.copy_into(&mut target).unwrap(),
        Err(CopyRefusal::Leased(1))
    );
    source.complete(&lease, &ending(State::Running)).unwrap();
    assert_eq!(
        source.copy_into(&mut target).unwrap(),
        Ok(Copied {
            projects: 1,
            tasks: 450,
            events: 1
        })
    );
    for table in ["projects", "tasks", "events"] {
        let [copy, original] = [&mut target, &mut source].map(|queue| {
            let rows = queue
                .backend
                .query(&format!("SELECT * FROM {table} ORDER BY id"), &[])
                .unwrap();
            rows.into_iter().flat_map(|row| row.0).collect::<Vec<_>>()
        });
        assert_eq!(copy, original);
    }
    assert_eq!(
        source.copy_into(&mut target).unwrap(),
        Err(CopyRefusal::NotEmpty)
    );
    let (lease, _) = claim(&mut target).unwrap();
    assert!(
        target.complete(&lease, &ending(State::Done)).unwrap() && file(&mut target, None) == 451
    );
}

#[test]
fn each_sslmode_checks_what_psql_checks() {
    let server = Server::shared();
    let url = server.new_database();
    let root = format!("sslrootcert={}", server.root_certificate);
    // The server takes only TLS, and its certificate names only localhost.
    let opens = |host: &str, query: &str| {
        Database::at(
            &format!("{}?{query}", url.replace("localhost", host)),
            &|_| None,
        )
        .and_then(|at| Queue::in_database(&at))
        .is_ok()
    };
    assert!(
        opens("127.0.0.1", "")
            && opens("127.0.0.1", "sslmode=require")
            && !opens("localhost", "sslmode=disable")
    );
    assert!(
        opens("127.0.0.1", &format!("sslmode=verify-ca&{root}"))
            && !opens("localhost", "sslmode=verify-ca")
    );
    assert!(opens(
        "localhost",
        &format!("sslmode=verify-full&{root}&channel_binding=require")
    ));
    assert!(!opens("127.0.0.1", &format!("sslmode=verify-full&{root}")));
    assert!(!opens("localhost", "sslmode=require&sslrootcert=/nowhere"));
}

#[test]
fn the_environment_sets_tls_and_the_certificates_of_the_manual_are_checked_as_by_psql() {
    let server = Server::start();
    let url = server.new_database();
    let opens = |host: &str, mode: &str, root: &str| {
        let variable = |name: &str| match name {
            "PGSSLMODE" => Some(mode.to_owned()),
            "PGSSLROOTCERT" => Some(root.to_owned()),
            _ => None,
        };
        Database::at(&url.replace("localhost", host), &variable)
            .and_then(|at| Queue::in_database(&at))
            .is_ok()
    };
    let is_trusted_only_through = |root: &str, other: &str| {
        assert!(opens("127.0.0.1", "", "") && opens("127.0.0.1", "require", ""));
        assert!(opens("localhost", "verify-full", root) && opens("127.0.0.1", "verify-ca", root));
        assert!(!opens("127.0.0.1", "verify-full", root));
        assert!(
            !opens("localhost", "verify-full", other) && !opens("localhost", "verify-full", "")
        );
    };
    // This root has the same name as the server's own, and another key.
    let stranger = &Server::shared().root_certificate;
    is_trusted_only_through(&server.ask("self-signed"), &server.root_certificate);
    assert!(server.ask("version-1").contains("Version: 1"));
    is_trusted_only_through(&server.root_certificate, stranger);
}

#[test]
fn a_statement_that_waits_for_ever_is_given_up_and_the_next_one_works() {
    let url = Server::shared().new_database();
    let open = |url: &str| Queue::in_database(&Database::at(url, &|_| None).unwrap()).unwrap();
    let mut holder = open(&url);
    let limit = holder
        .backend
        .query("SELECT current_setting('statement_timeout')", &[]);
    assert_eq!(
        limit.unwrap()[0].0.as_slice(),
        [super::backend::Value::Text("20s".to_owned())]
    );

    let mut queue = open(&format!("{url}?options=-c%20statement_timeout%3D1000"));
    holder.backend.run("BEGIN; LOCK TABLE projects").unwrap();
    assert!(
        queue
            .projects()
            .is_err_and(|error| error.to_string().contains("timeout"))
    );
    // From here the server never gives up, as one that has frozen would not.
    queue.backend.run("SET statement_timeout = 0").unwrap();
    assert!(
        queue
            .projects()
            .is_err_and(|error| error.to_string().contains("did not answer"))
    );
    holder.backend.run("ROLLBACK").unwrap();
    assert!(queue.projects().unwrap().is_empty());
}

#[test]
fn leases_and_listeners_outlast_a_restart_and_a_transaction_does_not() {
    let server = Server::start();
    let database = Database::at(&server.new_database(), &|_| None).unwrap();
    let open = || Queue::in_database(&database).unwrap();
    let mut queue = with_tasks(&open, 1, 1);
    let mut other = open();
    let (sender, heard) = mpsc::channel();
    let (lease, _) = claim(&mut queue).unwrap();
    queue.listen(move || sender.send(()).is_ok()).unwrap();
    let cut_short = other.in_transaction(|other| {
        other.backend.run("DELETE FROM tasks")?;
        server.restart();
        other.backend.run("DELETE FROM projects")
    });
    assert!(cut_short.is_err() && other.projects().unwrap().len() == 1);
    heard.recv_timeout(MINUTE).unwrap();
    assert!(queue.complete(&lease, &ending(State::Done)).unwrap());
}
