//! The objects that C holds. Each is a number that is never used twice, so a stale or wrong one is an error.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use crate::error::{Error, Result, error};

/// Numbers are multiples of this, as pointers to objects would be.
pub const ID_STEP: usize = 16;

static NEXT: AtomicUsize = AtomicUsize::new(1);

/// The live objects of Rust type `T`, which C knows as `*mut Opaque`.
pub struct Table<Opaque, T> {
    kind: &'static str,
    live: RwLock<BTreeMap<usize, Arc<T>>>,
    opaque: PhantomData<Opaque>,
}

impl<Opaque, T> Table<Opaque, T> {
    pub const fn new(kind: &'static str) -> Self {
        Self { kind, live: RwLock::new(BTreeMap::new()), opaque: PhantomData }
    }

    pub fn insert(&self, object: T) -> *mut Opaque {
        let id = NEXT.fetch_add(1, Ordering::Relaxed) * ID_STEP;
        self.live.write().unwrap_or_else(PoisonError::into_inner).insert(id, Arc::new(object));
        std::ptr::without_provenance_mut(id)
    }

    /// The object stays alive for the call, even if another thread destroys it.
    pub fn get(&self, id: *mut Opaque) -> Result<Arc<T>> {
        self.live
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id.addr())
            .cloned()
            .ok_or_else(|| self.invalid(id))
    }

    pub fn remove(&self, id: *mut Opaque) -> Result<()> {
        let object = self.live.write().unwrap_or_else(PoisonError::into_inner).remove(&id.addr());
        object.map(drop).ok_or_else(|| self.invalid(id))
    }

    fn invalid(&self, id: *mut Opaque) -> Error {
        let state = if id.is_null() { "is null" } else { "was destroyed, or never created" };
        error!(InvalidHandle, "the {} {state}", self.kind)
    }
}
