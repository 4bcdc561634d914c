//! Inputs that an output replaces after each run. One that is only appended to grows where it lies.
//!
//! No kernel writes an element of the old value, so a run that fails leaves it intact.

use super::{Buffer, Builder, Step};
use crate::error::Result;
use crate::kernel::{Room, View};
use crate::tensor::{MAX_RANK, element_count};

/// The least spare capacity, so that a short cache does not move every few tokens.
const LEAST_SPARE_BYTES: usize = 256 << 10;

/// What a plan may assume about such an input.
#[derive(Clone, Copy, PartialEq)]
pub struct State {
    /// The output that replaces it.
    pub output: usize,
    /// For each axis, whether the model lets its size change.
    pub is_free: [bool; MAX_RANK],
    /// Whether it lies in the executor's memory, and so can stay there.
    pub is_kept: bool,
    pub room: Option<Room>,
}

/// How a plan makes an output. All is false for one that is no state.
#[derive(Clone, Copy, Default)]
pub struct Update {
    /// It is the old value, perhaps with more appended.
    pub keeps_old: bool,
    /// It is in the input's buffer, and its own is not used.
    pub in_place: bool,
    pub room: Option<Room>,
}

impl Update {
    /// Otherwise it is an output like any other.
    pub fn is_placed(self) -> bool {
        self.in_place || self.room.is_some()
    }
}

pub struct Tracked {
    state: State,
    old: View,
    /// Only one tensor can follow the old value.
    longer: Option<(View, Room)>,
}

impl Builder<'_> {
    /// Takes a dense view of an input, and gives it as it lies.
    pub fn with_state(&mut self, input: View, state: Option<State>) -> View {
        let Some(state) = state else { return input };
        let old = input.with_room(state.room);
        self.states.push(Tracked { state, old: old.clone(), longer: None });
        old
    }

    /// Joins `parts` into a tensor of `dims`, if the first is state that can grow along `axis`.
    pub fn append(&mut self, parts: &[&View], axis: usize, dims: &[usize]) -> Result<Option<View>> {
        let Buffer::Input(input) = self.buffers[parts[0].buffer] else { return Ok(None) };
        let grows =
            |known: &Tracked| known.old.is_same(parts[0]) && known.longer.is_none() && known.state.is_free[axis];
        let Some(index) = self.states.iter().position(grows) else { return Ok(None) };
        let dtype = parts[0].dtype;
        let fitting = self.states[index].state.room.filter(|room| room.axis == axis && room.capacity >= dims[axis]);
        let (buffer, room) = match fitting {
            Some(room) => (Buffer::Appended(input), room),
            None => {
                let entry_bytes = element_count(dims)? / dims[axis].max(1) * dtype.size();
                let spare = LEAST_SPARE_BYTES.checked_div(entry_bytes).unwrap_or(1);
                let room = Room { axis, capacity: dims[axis] + dims[axis].max(spare) };
                (Buffer::Temporary { bytes: element_count(&room.around(dims))? * dtype.size() }, room)
            }
        };
        let longer = View::dense(self.add_buffer(buffer), dtype, dims).with_room(Some(room));
        let mut start = 0;
        for (position, &part) in parts.iter().enumerate() {
            let place = longer.narrow(axis, start, part.dims[axis]);
            start += part.dims[axis];
            if !place.is_empty() && (position > 0 || fitting.is_none()) {
                self.steps.push(Step::new(self.copy_kernel(part.clone(), place), self.node));
            }
        }
        self.states[index].longer = Some((longer.clone(), room));
        Ok(Some(longer))
    }

    /// Leaves output `index` where it lies, if it is state that was kept or appended to.
    pub fn place_state(&mut self, index: usize, view: &mut View) -> Update {
        match self.states.iter().find(|known| known.state.output == index) {
            Some(Tracked { state, old, .. }) if old.is_same(view) || is_placeholder(view, old) => {
                view.clone_from(old);
                Update { keeps_old: true, in_place: state.is_kept, room: state.room }
            }
            Some(Tracked { longer: Some((longer, room)), .. }) if longer.is_same(view) => {
                let in_place = matches!(self.buffers[view.buffer], Buffer::Appended(_));
                if !in_place {
                    self.buffers[view.buffer] = Buffer::Output(index);
                }
                Update { keeps_old: true, in_place, room: Some(*room) }
            }
            _ => Update::default(),
        }
    }
}

/// A merged encoder-decoder export stands in for the cache that it does not change with an empty tensor of another shape.
/// A cache that a model empties differs along one axis only.
pub fn is_placeholder(new: &View, old: &View) -> bool {
    new.is_empty() && new.dims.iter().zip(&old.dims).filter(|(new, old)| new != old).count() > 1
}
