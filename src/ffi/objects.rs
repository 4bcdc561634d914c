//! The objects that C holds. Each is a number that is never used twice, so a stale or wrong one is an error.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, Result, error};
use crate::process::{Home, InheritedLock};

/// Numbers are multiples of this, as pointers to objects would be.
pub const ID_STEP: usize = 16;

static NEXT: AtomicUsize = AtomicUsize::new(1);

/// The live objects of Rust type `T`, which C knows as `*mut Opaque`.
pub struct Table<Opaque, T> {
    kind: &'static str,
    live: InheritedLock<BTreeMap<usize, (Arc<T>, Home)>>,
    opaque: PhantomData<Opaque>,
}

impl<Opaque, T> Table<Opaque, T> {
    pub const fn new(kind: &'static str) -> Self {
        Self { kind, live: InheritedLock::new(BTreeMap::new()), opaque: PhantomData }
    }

    /// For an object that is on no device.
    pub fn insert(&self, object: T) -> *mut Opaque {
        self.insert_at(Home::default(), object)
    }

    pub fn insert_at(&self, home: Home, object: T) -> *mut Opaque {
        let id = NEXT.fetch_add(1, Ordering::Relaxed) * ID_STEP;
        self.live.write().insert(id, (Arc::new(object), home));
        std::ptr::without_provenance_mut(id)
    }

    /// The object stays alive for the call, even if another thread destroys it.
    pub fn get(&self, id: *mut Opaque) -> Result<Arc<T>> {
        self.find(id).and_then(|(object, home)| home.check().map(|()| object))
    }

    /// The same, even if it does not work in this process.
    pub fn find(&self, id: *mut Opaque) -> Result<(Arc<T>, Home)> {
        self.live.read().get(&id.addr()).cloned().ok_or_else(|| self.invalid(id))
    }

    pub fn remove(&self, id: *mut Opaque) -> Result<()> {
        // It is dropped outside the lock.
        let object = self.live.write().remove(&id.addr());
        object.map(drop).ok_or_else(|| self.invalid(id))
    }

    fn invalid(&self, id: *mut Opaque) -> Error {
        let state = if id.is_null() { "is null" } else { "was destroyed, or never created" };
        error!(InvalidHandle, "the {} {state}", self.kind)
    }
}
