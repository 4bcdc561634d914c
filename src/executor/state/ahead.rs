//! Plans a decoder's next tokens together.
//!
//! A run pushes the planner's code and data out of the caches, so a plan that follows another costs a third less. The
//! plans only enter the cache: one that was guessed wrong is never used.

use std::sync::Mutex;

use crate::error::Result;
use crate::executor::Executor;
use crate::executor::prepared::Prepared;
use crate::plan::PlannedInput;
use crate::sync::lock;
use crate::tensor::{Allowance, element_count};

/// Half of the plans that an executor keeps by default.
const MOST_TOKENS: usize = 8;

impl Executor {
    /// After the first plan has been made, with these row strides for its outputs.
    pub(in crate::executor) fn plan_ahead(&mut self, strides: &[Option<usize>]) -> Result<()> {
        let inputs = |index: usize| &self.plans[index].plan.segment.inputs[..];
        let is_steady = || following(inputs(2), inputs(1)).is_some_and(|guess| are_alike(&guess, inputs(0)));
        if self.states.is_empty() || self.plans.len() < 3 || !is_steady() {
            return Ok(());
        }
        let mut tokens = vec![inputs(1).to_vec(), inputs(0).to_vec()];
        while tokens.len() <= MOST_TOKENS.min(self.options.max_plans / 2)
            && let Some(next) = following(&tokens[tokens.len() - 2], &tokens[tokens.len() - 1])
        {
            tokens.push(next);
        }
        let (tokens, Self { program, handle, options, plans, .. }) = (&tokens[2..], &mut *self);
        // Each new plan takes the place of an old one, and finds its memory in the cache.
        let mut old = plans.drain(plans.len().min(options.max_plans - tokens.len())..);
        let places = Vec::from_iter(tokens.iter().map(|_| Mutex::new(old.next())));
        drop(old);
        // Neither the planner nor a driver is put on the stack of an engine's job.
        let is_shared = !handle.is_on_gpu() && handle.own_threads > 1;
        let cpu = if is_shared { &*handle.cpu } else { &handle.cpu.alone() };
        cpu.for_each(tokens.len(), &|token| {
            let (_heap, mut place) = (handle.heap.enter(), lock(&places[token]));
            *place = None;
            if let Ok(Ok(lowered)) = program.planner(options.optimize).lower_whole(&tokens[token], strides) {
                *place = Prepared::without_weights(&program.0.graph, handle, lowered, options).ok();
            }
        })?;
        // A guess that was refused is no failure of this call.
        Allowance::renew();
        (1..)
            .zip(places.iter().map_while(|place| lock(place).take()))
            .try_for_each(|(index, plan)| self.add_plan(index, plan))
    }
}

/// The inputs once each size has changed by as much again, if the state still fits where it lies.
fn following(before: &[PlannedInput], latest: &[PlannedInput]) -> Option<Vec<PlannedInput>> {
    let next = |(before, latest): (&PlannedInput, &PlannedInput)| {
        let mut next = latest.clone();
        for (size, &old) in next.dims.iter_mut().zip(&before.dims) {
            *size += size.checked_sub(old)?;
        }
        let fits = next.state.and_then(|state| state.room).is_none_or(|room| next.dims[room.axis] <= room.capacity);
        let is_dense = next.value.is_none() && next.row_stride.is_none();
        (fits && (is_dense || next.dims == latest.dims) && element_count(&next.dims).is_ok()).then_some(next)
    };
    before.iter().zip(latest).map(next).collect()
}

fn are_alike(guess: &[PlannedInput], real: &[PlannedInput]) -> bool {
    guess.iter().zip(real).all(|(guess, real)| {
        let [a, b] = [guess, real].map(|input| input.value.as_ref().map(|value| value.storage.bytes()));
        guess.dims == real.dims && a == b
    })
}
