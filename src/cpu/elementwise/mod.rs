//! Expressions on the CPU: interpreted over blocks, or for their simplest steps applied in registers.

mod casts;
pub mod combine;
mod epilogue;
mod gate;
pub mod half;
mod interpreter;
pub mod lanes;
mod logarithm;
mod logic;
mod operations;
mod scalar;
mod widened;

pub(crate) use epilogue::for_tile;
pub use epilogue::{Epilogue, Finish, Patch, Place, Position, Tile};
pub use interpreter::Interpreter;
pub use logic::Logic;
