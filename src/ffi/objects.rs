//! The objects that C holds. Each is a number that is never used twice, so a stale or wrong one is an error.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, Result, error};
use crate::process::{Home, InheritedLock};

/// Numbers are multiples of this, as pointers to objects would be.
pub const ID_STEP: usize = 16;

static NEXT: AtomicUsize = AtomicUsize::new(1);

type Object = Arc<dyn Any + Send + Sync>;

/// The live objects of Rust type `T`, which C knows as `*mut Opaque`.
pub struct Table<Opaque, T> {
    untyped: Untyped,
    types: PhantomData<(Opaque, T)>,
}

/// The part of a table whose code all tables share.
struct Untyped {
    kind: &'static str,
    live: InheritedLock<BTreeMap<usize, (Object, Home)>>,
}

impl<Opaque, T: Any + Send + Sync> Table<Opaque, T> {
    pub const fn new(kind: &'static str) -> Self {
        Self { untyped: Untyped { kind, live: InheritedLock::new(BTreeMap::new()) }, types: PhantomData }
    }

    /// For an object that is on no device.
    pub fn insert(&self, object: T) -> *mut Opaque {
        self.insert_at(Home::default(), object)
    }

    pub fn insert_at(&self, home: Home, object: T) -> *mut Opaque {
        std::ptr::without_provenance_mut(self.untyped.insert(Arc::new(object), home))
    }

    /// The object stays alive for the call, even if another thread destroys it.
    #[inline(never)]
    pub fn get(&self, id: *mut Opaque) -> Result<Arc<T>> {
        self.find(id).and_then(|(object, home)| home.check().map(|()| object))
    }

    /// The same, even if it does not work in this process.
    pub fn find(&self, id: *mut Opaque) -> Result<(Arc<T>, Home)> {
        let (object, home) = self.untyped.find(id.addr())?;
        Ok((object.downcast().expect("a table holds one type"), home))
    }

    pub fn remove(&self, id: *mut Opaque) -> Result<()> {
        self.untyped.remove(id.addr())
    }
}

impl Untyped {
    #[inline(never)]
    fn insert(&self, object: Object, home: Home) -> usize {
        let id = NEXT.fetch_add(1, Ordering::Relaxed) * ID_STEP;
        self.live.change(|live| live.insert(id, (object.clone(), home)));
        id
    }

    fn find(&self, id: usize) -> Result<(Object, Home)> {
        self.live.read().get(&id).cloned().ok_or_else(|| self.invalid(id))
    }

    #[inline(never)]
    fn remove(&self, id: usize) -> Result<()> {
        // It is dropped outside the lock.
        let object = self.live.change(|live| live.remove(&id));
        object.map(drop).ok_or_else(|| self.invalid(id))
    }

    fn invalid(&self, id: usize) -> Error {
        let state = if id == 0 { "is null" } else { "was destroyed, or never created" };
        error!(InvalidHandle, "the {} {state}", self.kind)
    }
}
