//! What a value of a graph can be: a tensor, a sequence of them, or an optional that is empty.

use std::sync::{Arc, Mutex};

use smallvec::{SmallVec, smallvec};

use crate::error::{Result, error};
use crate::sync::lock;

/// An optional that is not empty is its contents.
#[derive(Clone)]
pub enum Item<T> {
    Tensor(T),
    Sequence(Sequence<T>),
    Nothing,
}

/// The start of a list that others may share and extend. So a loop that appends takes the same time in each turn.
#[derive(Clone)]
pub struct Sequence<T> {
    list: Arc<Mutex<Vec<T>>>,
    pub len: usize,
}

impl<T> From<Vec<T>> for Sequence<T> {
    fn from(list: Vec<T>) -> Self {
        Self { len: list.len(), list: Arc::new(Mutex::new(list)) }
    }
}

impl<T: Clone> Sequence<T> {
    pub fn to_vec(&self) -> Vec<T> {
        lock(&self.list)[..self.len].into()
    }

    pub fn get(&self, index: usize) -> T {
        lock(&self.list)[index].clone()
    }

    pub fn with(&self, index: usize, tensor: T) -> Self {
        let mut list = lock(&self.list);
        if index == list.len() {
            list.push(tensor);
            return Self { list: self.list.clone(), len: self.len + 1 };
        }
        [&list[..index], &[tensor], &list[index..self.len]].concat().into()
    }

    pub fn without(&self, index: usize) -> Self {
        if index + 1 == self.len {
            return Self { list: self.list.clone(), len: index };
        }
        let list = lock(&self.list);
        [&list[..index], &list[index + 1..self.len]].concat().into()
    }
}

impl<T: Clone> Item<T> {
    pub fn tensor(&self) -> Result<&T> {
        if let Self::Tensor(tensor) = self { Ok(tensor) } else { self.is_not("a tensor") }
    }

    pub fn sequence(&self) -> Result<&Sequence<T>> {
        if let Self::Sequence(sequence) = self { Ok(sequence) } else { self.is_not("a sequence") }
    }

    fn is_not<U>(&self, needed: &str) -> Result<U> {
        let found = match self {
            Self::Tensor(_) => "a tensor",
            Self::Sequence(_) => "a sequence",
            Self::Nothing => "an empty optional",
        };
        Err(error!(InvalidModel, "there is {found} where {needed} is needed"))
    }

    /// Equal for two items of one kind that hold as many tensors.
    pub fn form(&self) -> (bool, usize) {
        match self {
            Self::Tensor(_) => (false, 1),
            Self::Sequence(sequence) => (true, sequence.len),
            Self::Nothing => (false, 0),
        }
    }

    pub fn tensors(&self) -> SmallVec<[T; 1]> {
        match self {
            Self::Tensor(tensor) => smallvec![tensor.clone()],
            Self::Sequence(sequence) => sequence.to_vec().into(),
            Self::Nothing => smallvec![],
        }
    }

    pub fn try_map<U>(&self, mut change: impl FnMut(&T) -> Result<U>) -> Result<Item<U>> {
        Ok(match self {
            Self::Tensor(tensor) => Item::Tensor(change(tensor)?),
            Self::Sequence(_) => Item::Sequence(self.tensors().iter().map(change).collect::<Result<Vec<_>>>()?.into()),
            Self::Nothing => Item::Nothing,
        })
    }
}
