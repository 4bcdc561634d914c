//! Locks for statics, which a forked child never finds held.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard};

use super::PerProcess;
use crate::sync::{lock, read, write};

/// A static's lock. A child starts with the default value.
pub struct OwnLock<T>(PerProcess<Mutex<T>>);

impl<T: Default> OwnLock<T> {
    pub const fn new(value: T) -> Self {
        Self(PerProcess::new(Mutex::new(value)))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        lock(self.0.get(|_| Mutex::default()))
    }
}

/// A static's lock. A child starts with a copy of the value, from before or after any change that was under way.
///
/// The original is never dropped there, and so neither is anything that it shares with the copy.
pub struct InheritedLock<T>(PerProcess<Twins<T>>);

/// A value that is kept twice and changed one copy at a time, so that a `fork` always finds one of them whole.
struct Twins<T> {
    current: RwLock<T>,
    /// Only for children. It is made before `current` first changes.
    spare: RwLock<Option<T>>,
    /// Writers wait here, since one that waited for a copy would make it unreadable in a child.
    turn: Mutex<()>,
}

impl<T: Clone + Default> Twins<T> {
    const fn new(value: T) -> Self {
        Self { current: RwLock::new(value), spare: RwLock::new(None), turn: Mutex::new(()) }
    }

    #[cold]
    fn inherit(&self) -> Self {
        let current = self.current.try_read().ok().map(|value| value.clone());
        Self::new(current.or_else(|| self.spare.try_read().ok()?.clone()).unwrap_or_default())
    }

    fn change<R>(&self, _turn: &MutexGuard<()>, change: impl Fn(&mut T) -> R) -> R {
        change(write(&self.spare).get_or_insert_with(|| read(&self.current).clone()));
        change(&mut write(&self.current))
    }
}

impl<T: Clone + Default> InheritedLock<T> {
    pub const fn new(value: T) -> Self {
        Self(PerProcess::new(Twins::new(value)))
    }

    #[inline]
    fn own(&self) -> &Twins<T> {
        self.0.get(Twins::inherit)
    }

    #[inline]
    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        read(&self.own().current)
    }

    /// Calls `change` on each of the two copies, to which it must do the same, and gives the second result.
    pub fn change<R>(&self, change: impl Fn(&mut T) -> R) -> R {
        let twins = self.own();
        twins.change(&lock(&twins.turn), change)
    }

    /// For a small value, which is copied whole.
    pub fn write(&self) -> Draft<'_, T> {
        let twins = self.own();
        let turn = lock(&twins.turn);
        Draft { value: read(&twins.current).clone(), twins, turn }
    }
}

/// A copy of an [`InheritedLock`]'s value that replaces it when dropped. Other writers wait until then.
pub struct Draft<'a, T: Clone + Default> {
    value: T,
    twins: &'a Twins<T>,
    turn: MutexGuard<'a, ()>,
}

impl<T: Clone + Default> Deref for Draft<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Clone + Default> DerefMut for Draft<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Clone + Default> Drop for Draft<'_, T> {
    fn drop(&mut self) {
        self.twins.change(&self.turn, |value| value.clone_from(&self.value));
    }
}
