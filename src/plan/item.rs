//! What a value of a graph can be: a tensor, a sequence of them, or an optional that is empty.

use std::sync::{Arc, Mutex};

use smallvec::{SmallVec, smallvec};

use crate::error::{Result, error};
use crate::sync::lock;
use crate::tensor::{Allowance, PlanDebit};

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
    list: Arc<Mutex<(Vec<T>, PlanDebit)>>,
    pub len: usize,
}

impl<T> Sequence<T> {
    pub fn new(list: Vec<T>) -> Result<Self> {
        Allowance::spend(list.len(), size_of::<T>())?;
        let debit = PlanDebit::new(size_of_val(&list[..]))?;
        Ok(Self { len: list.len(), list: Arc::new(Mutex::new((list, debit))) })
    }
}

impl<T: Clone> Sequence<T> {
    pub fn to_vec(&self) -> Vec<T> {
        lock(&self.list).0[..self.len].into()
    }

    pub fn get(&self, index: usize) -> T {
        lock(&self.list).0[index].clone()
    }

    pub fn with(&self, index: usize, tensor: T) -> Result<Self> {
        let (list, debit) = &mut *lock(&self.list);
        if index == list.len() {
            debit.add(size_of::<T>())?;
            list.push(tensor);
            return Ok(Self { list: self.list.clone(), len: self.len + 1 });
        }
        Self::new([&list[..index], &[tensor], &list[index..self.len]].concat())
    }

    pub fn without(&self, index: usize) -> Result<Self> {
        if index + 1 == self.len {
            return Ok(Self { list: self.list.clone(), len: index });
        }
        let (list, _) = &*lock(&self.list);
        Self::new([&list[..index], &list[index + 1..self.len]].concat())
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
            Self::Sequence(_) => {
                Item::Sequence(Sequence::new(self.tensors().iter().map(change).collect::<Result<_>>()?)?)
            }
            Self::Nothing => Item::Nothing,
        })
    }
}
