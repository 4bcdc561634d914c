//! The function that takes every log's lines in place of its sink.
//!
//! It runs on the thread that made the call, one thread at a time, and never under a lock that a call could need.

use std::cell::{Cell, RefCell};
use std::mem::{ManuallyDrop, take};
use std::sync::Arc;

use super::Layer;
use super::sink::Sink;
use crate::process::{InheritedLock, OwnLock};

pub type Callback = Arc<dyn Fn(Layer, &str) + Send + Sync>;
type Record = (Arc<Sink>, Layer, String);

static CALLBACK: InheritedLock<Option<Callback>> = InheritedLock::new(None);
static TURN: OwnLock<()> = OwnLock::new(());

// None has a destructor, so they work while a thread ends.
thread_local! {
    static RUNNING: Cell<bool> = const { Cell::new(false) };
    static HELD: Cell<bool> = const { Cell::new(false) };
    static WAITING: RefCell<ManuallyDrop<Vec<Record>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// Returns once no other thread is in the callback that it replaces.
pub fn set_callback(callback: Option<Callback>) {
    let _turn = (!is_running()).then(|| TURN.lock());
    *CALLBACK.write() = callback;
}

/// Whether this thread is in the callback.
pub fn is_running() -> bool {
    RUNNING.get()
}

pub fn send(sink: Arc<Sink>, layer: Layer, text: String) {
    if CALLBACK.read().is_none() {
        return sink.write(text);
    }
    WAITING.with_borrow_mut(|waiting| waiting.push((sink, layer, text)));
    deliver();
}

fn deliver() {
    if HELD.get() || is_running() || WAITING.with_borrow(|waiting| waiting.is_empty()) {
        return;
    }
    let _turn = TURN.lock();
    RUNNING.set(true);
    // The callback may flush the profile, which adds more.
    let next = || Some(WAITING.with_borrow_mut(|waiting| take(&mut **waiting))).filter(|records| !records.is_empty());
    for (sink, layer, text) in std::iter::from_fn(next).flatten() {
        let callback = CALLBACK.read().clone();
        match callback {
            Some(callback) => callback(layer, &text),
            None => sink.write(text),
        }
    }
    RUNNING.set(false);
}

/// Keeps this thread's lines from the callback until it is dropped.
pub struct Hold(bool);

/// For a caller that is about to log while it holds a lock.
pub fn hold_callbacks() -> Hold {
    Hold(HELD.replace(true))
}

impl Drop for Hold {
    fn drop(&mut self) {
        HELD.set(self.0);
        deliver();
    }
}
