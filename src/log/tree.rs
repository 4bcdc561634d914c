//! The nested trace. Each thread builds the tree of its current call, which is then written in one piece.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::text::quoted;
use crate::error::Error;

const INDENT: &str = "    ";

// As in `callback`, without destructors.
thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static TEXT: RefCell<ManuallyDrop<String>> = const { RefCell::new(ManuallyDrop::new(String::new())) };
}

/// Nodes that this thread opens before it is dropped are its children.
pub struct Node(PhantomData<*const ()>);

/// Whether this thread is in a call that wants a tree.
pub fn is_open() -> bool {
    DEPTH.get() > 0
}

pub fn open(line: &str) -> Node {
    let depth = DEPTH.replace(DEPTH.get() + 1);
    TEXT.with_borrow_mut(|text| text.extend([if depth == 0 { "" } else { "\n" }, &INDENT.repeat(depth), line]));
    Node(PhantomData)
}

impl Node {
    /// The whole tree of which this is the root.
    pub(super) fn finish(self) -> String {
        TEXT.with_borrow_mut(|text| std::mem::take(&mut **text))
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

pub fn line(title: impl Display, arguments: impl IntoIterator<Item = String>) -> String {
    format!("{title}({})", Vec::from_iter(arguments).join(", "))
}

pub fn argument(name: &str, type_name: impl Display, value: impl Display) -> String {
    format!("{name}={type_name}({value})")
}

/// The arguments that say where a kernel runs, and on how many threads or workgroups.
pub fn placement(device: &str, workers: usize) -> [String; 2] {
    [
        argument("device", "name", device),
        argument(if device == "cpu" { "threads" } else { "workgroups" }, "size", workers),
    ]
}

/// Ends the open tree, if there is one, with the reason that its call failed.
pub fn note_failure(error: &Error) {
    if is_open() {
        let status = argument("status", "status", error.status() as i32);
        open(&line("error", [status, argument("message", "text", quoted(error.message()))]));
    }
}
