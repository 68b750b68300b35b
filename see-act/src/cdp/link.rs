//! One connection to a browser.
//! A thread reads it, feeds events to a listener and files replies for their callers.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use super::events::Event;
use super::transport::{Sender, Transport};
use super::{Command, Outgoing, parse};

/// State that follows the browser's events, between steps too.
pub trait Listener: Send + 'static {
    /// Returns the commands that must follow at once, such as letting a paused request go on.
    fn on_event(&mut self, session: Option<&str>, event: Event) -> Vec<Outgoing>;

    fn on_close(&mut self);
}

pub struct Link<L> {
    send: Mutex<Sender>,
    inbox: Mutex<Inbox<L>>,
    changed: Condvar,
    next_id: AtomicU64,
}

pub struct Inbox<L> {
    pub listener: L,
    /// Has a key for each call that someone still waits for.
    replies: HashMap<u64, Option<Result<Box<RawValue>, String>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    session_id: Option<&'a str>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<L: Listener> Link<L> {
    pub fn open(Transport { send, mut receive }: Transport, listener: L) -> Arc<Self> {
        let inbox = Mutex::new(Inbox {
            listener,
            replies: HashMap::new(),
        });
        let link = Arc::new(Self {
            send: Mutex::new(send),
            inbox,
            changed: Condvar::new(),
            next_id: AtomicU64::new(1),
        });
        let reader = Arc::downgrade(&link);
        thread::spawn(move || {
            while let (Some(message), Some(link)) = (receive(), reader.upgrade()) {
                link.receive(&message);
            }
            if let Some(link) = reader.upgrade() {
                link.with(L::on_close);
            }
        });
        link
    }

    /// Reads or changes the listener's state.
    pub fn with<T>(&self, visit: impl FnOnce(&mut L) -> T) -> T {
        let result = visit(&mut locked(&self.inbox).listener);
        self.changed.notify_all();
        result
    }

    /// Sends a command whose reply nobody needs.
    pub fn send_and_forget(&self, outgoing: &Outgoing) {
        self.write(self.next_id.fetch_add(1, Ordering::Relaxed), outgoing);
    }

    /// Sends a command. Several may be sent before any reply is awaited.
    pub fn send<C: Command>(
        &self,
        session: Option<&str>,
        command: &C,
    ) -> PendingReply<'_, L, C::Reply> {
        self.send_any(&Outgoing::new(session, command))
    }

    pub fn send_any<R>(&self, outgoing: &Outgoing) -> PendingReply<'_, L, R> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        locked(&self.inbox).replies.insert(id, None);
        self.write(id, outgoing);
        PendingReply {
            link: self,
            id,
            reply: PhantomData,
        }
    }

    /// Waits until `answer` has one.
    /// It is asked at each event, and often enough for what it watches besides.
    pub fn wait<T>(
        &self,
        deadline: Instant,
        mut answer: impl FnMut(&mut Inbox<L>) -> Option<T>,
    ) -> Option<T> {
        const POLL_INTERVAL: Duration = Duration::from_millis(25);
        let mut inbox = locked(&self.inbox);
        loop {
            if let Some(answer) = answer(&mut inbox) {
                return Some(answer);
            }
            let left = deadline.checked_duration_since(Instant::now())?;
            inbox = self
                .changed
                .wait_timeout(inbox, left.min(POLL_INTERVAL))
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }

    fn write(&self, id: u64, outgoing: &Outgoing) {
        let mut message = json!({ "id": id, "method": outgoing.method, "params": outgoing.params });
        if let Some(session) = &outgoing.session {
            message["sessionId"] = session.as_str().into();
        }
        // A failed write means that the browser is gone, which the reader reports.
        let _ = locked(&self.send)(message.to_string());
    }

    fn receive(self: Arc<Self>, message: &str) {
        let Ok(incoming) = serde_json::from_str::<Incoming>(message) else {
            return;
        };
        if let Some(id) = incoming.id {
            if let Some(slot) = locked(&self.inbox).replies.get_mut(&id) {
                *slot = Some(
                    incoming
                        .result
                        .map(RawValue::to_owned)
                        .ok_or_else(|| error_text(incoming.error)),
                );
                self.changed.notify_all();
            }
            return;
        }
        let Some(event) = incoming
            .method
            .zip(incoming.params)
            .and_then(|(method, params)| Event::parse(method, params))
        else {
            return;
        };
        // Sent before anyone learns of the event, so that a new tab is set up
        // before a step speaks to it.
        let mut inbox = locked(&self.inbox);
        for outgoing in inbox.listener.on_event(incoming.session_id, event) {
            let Some(delay) = outgoing.delay else {
                self.send_and_forget(&outgoing);
                continue;
            };
            let link = Arc::downgrade(&self);
            thread::spawn(move || {
                thread::sleep(delay);
                if let Some(link) = link.upgrade() {
                    link.send_and_forget(&outgoing);
                }
            });
        }
        self.changed.notify_all();
    }
}

fn error_text(error: Option<&RawValue>) -> String {
    #[derive(Deserialize)]
    struct Error {
        message: String,
    }
    error
        .and_then(|error| parse::<Error>(error.get()).ok())
        .map_or_else(|| "no reason was given".to_owned(), |error| error.message)
}

/// A command that was sent. Dropping it gives up the reply.
pub struct PendingReply<'a, L, R> {
    link: &'a Link<L>,
    id: u64,
    reply: PhantomData<R>,
}

impl<L: Listener, R: DeserializeOwned> PendingReply<'_, L, R> {
    /// The reply or the browser's refusal; else whatever `obstacle` finds first;
    /// else None at the deadline.
    pub fn wait<E>(
        self,
        deadline: Instant,
        obstacle: impl Fn(&L) -> Option<E>,
    ) -> Option<Result<Result<R, String>, E>> {
        let outcome = self.link.wait(deadline, |inbox| {
            match inbox.replies.get_mut(&self.id).and_then(Option::take) {
                Some(reply) => Some(Ok(reply)),
                None => obstacle(&inbox.listener).map(Err),
            }
        });
        let typed = |raw: Box<RawValue>| {
            parse(raw.get()).map_err(|error| format!("its reply was not understood: {error}"))
        };
        Some(outcome?.map(|reply| reply.and_then(typed)))
    }
}

impl<L, R> Drop for PendingReply<'_, L, R> {
    fn drop(&mut self) {
        locked(&self.link.inbox).replies.remove(&self.id);
    }
}
