//! For `make bench`: prints how many phases a second WORKERS claim and complete, in
//! SECONDS, on the database at URL.

use std::error::Error;
use std::time::{Duration, Instant};

use crew_store::queue::{Completion, Database, NewTask, ProjectRow, Queue, State};

const LEASE: Duration = Duration::from_secs(60);

fn work(mut queue: Queue, until: Instant) -> Result<u32, crew_store::Error> {
    let progress = "{}".to_owned();
    let pause = Duration::ZERO;
    let mut phases = 0;
    let onward = Completion {
        state: State::Running,
        progress,
        tries: 0,
        is_alone: false,
        pause,
        events: Vec::new(),
    };
    while Instant::now() < until {
        if let Some((lease, _)) = queue.claim("bench", true, LEASE)? {
            phases += u32::from(queue.complete(&lease, &onward)?);
        }
    }
    Ok(phases)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [url, workers, seconds] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: claims URL WORKERS SECONDS".into());
    };
    let database = Database::at(url, &|name| std::env::var(name).ok())?;
    let workers = workers.parse()?;
    let seconds = seconds.parse()?;
    let mut queues = (0..workers)
        .map(|_| Queue::in_database(&database))
        .collect::<Result<Vec<_>, _>>()?;
    let project = ProjectRow {
        id: "bench".to_owned(),
        simultaneity: 100,
        quiesced: false,
        settings: "{}".to_owned(),
    };
    if queues[0].add_project(&project)? {
        for _ in 0..2 * workers {
            queues[0].add_task(&NewTask {
                project: project.id.clone(),
                ..NewTask::default()
            })?;
        }
    }
    let until = Instant::now() + Duration::from_secs_f64(seconds);
    let threads: Vec<_> = queues
        .into_iter()
        .map(|queue| std::thread::spawn(move || work(queue, until)))
        .collect();
    let mut phases = 0;
    for thread in threads {
        phases += thread.join().map_err(|_| "a worker panicked")??;
    }
    println!("{}", f64::from(phases) / seconds);
    Ok(())
}
