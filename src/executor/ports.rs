//! Which input or output a caller's tensor is for.

use std::collections::HashMap;

use crate::error::{Result, error};
use crate::program::Port;

/// The index of each of a program's inputs, or of its outputs, by name.
pub struct PortIndex {
    role: &'static str,
    by_name: HashMap<String, usize>,
}

impl PortIndex {
    pub fn new(role: &'static str, ports: &[Port]) -> Self {
        // An output may be listed twice, and then the first counts.
        Self { role, by_name: ports.iter().enumerate().rev().map(|(index, port)| (port.name.clone(), index)).collect() }
    }

    /// The port that the tensor at `position` of the caller's list is for.
    pub fn find(&self, ports: &[Port], name: Option<&str>, position: usize) -> Result<usize> {
        let (role, names) = (self.role, || ports.iter().map(|port| &port.name).collect::<Vec<_>>());
        match name {
            Some(name) if ports.get(position).is_some_and(|port| port.name == name) => Ok(position),
            Some(name) => {
                self.by_name.get(name).copied().ok_or_else(|| {
                    error!(InvalidValue, "the model has no {role} {name:?}; its {role}s are {:?}", names())
                })
            }
            None if position < ports.len() => Ok(position),
            None => Err(error!(InvalidValue, "too many {role}s: the model's {role}s are {:?}", names())),
        }
    }
}
