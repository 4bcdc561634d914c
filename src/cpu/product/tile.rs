//! The micro-kernel of every product: up to six rows by a few vectors, summed in registers in the order of k.
//!
//! The left operand is read where it lies, one broadcast at a time. The right operand is packed in panels.

use crate::cpu::elementwise::{Finish, Place, Position, Tile, for_tile};
use crate::cpu::grid::Strip;
use crate::cpu::patches::Segment;
use crate::cpu::simd::{Isa, Pack, Vector, prefetch};
use crate::kernel::PANEL;

pub struct Job<'a> {
    /// The left operand. Their lengths add up to the depth of this block.
    pub segments: &'a [Segment],
    /// The right operand's first column, and the floats between its panels.
    pub right: *const f32,
    pub panel_stride: usize,
    /// Weights that will be needed later, and how many bytes of them to ask for in each step of k.
    pub upcoming: (*const u8, usize),
    /// The sums over the earlier blocks of k.
    pub partial: Option<Strip>,
    pub finish: &'a Finish,
    pub position: Position,
}

/// # Safety
/// The job's pointers hold what they describe.
#[inline(always)]
pub unsafe fn run<S: Isa>(isa: S, job: &Job) {
    macro_rules! with_vectors {
        ($rows:literal) => {
            match job.position.columns.div_ceil(Vector::<S>::LANES) {
                1 => tile::<S, $rows, 1>(isa, job),
                3 if const { S::TILE_VECTORS > 2 } => tile::<S, $rows, 3>(isa, job),
                4 if const { S::TILE_VECTORS > 2 } => tile::<S, $rows, 4>(isa, job),
                _ => tile::<S, $rows, 2>(isa, job),
            }
        };
    }
    // SAFETY: passed on.
    unsafe {
        match job.position.rows {
            1 => with_vectors!(1),
            2 => with_vectors!(2),
            3 | 4 => with_vectors!(4),
            _ => with_vectors!(6),
        }
    }
}

#[inline(never)]
unsafe fn tile<S: Isa, const R: usize, const N: usize>(isa: S, job: &Job) {
    isa.enter(
        #[inline(always)]
        // SAFETY: as for `run`. Panels are padded, so whole vectors of them can be read.
        || unsafe {
            let mut sums: Tile<S, R, N> = [[Vector::splat(isa, 0.0); N]; R];
            if let Some(partial) = job.partial {
                for_tile!(sums, |sum, row, vector| *sum = job.position.load::<S, N>(isa, partial, row, vector));
            }
            let (mut right, (mut upcoming, upcoming_step)) = (job.right, job.upcoming);
            let (lanes, panel_stride) = (Vector::<S>::LANES, job.panel_stride);
            for &Segment { rows, len } in job.segments {
                for k in 0..len {
                    let mut weights = [Vector::splat(isa, 0.0); N];
                    for (vector, weight) in weights.iter_mut().enumerate() {
                        *weight = Vector::load(
                            isa,
                            right.add(vector * lanes / PANEL * panel_stride + vector * lanes % PANEL),
                        );
                    }
                    for_tile!(sums, |sum, row, vector| {
                        *sum = Vector::splat(isa, rows[row].add(k).read_unaligned()).mul_add(weights[vector], *sum)
                    });
                    prefetch(upcoming);
                    (right, upcoming) = (right.wrapping_add(PANEL), upcoming.wrapping_add(upcoming_step));
                }
            }
            job.finish.store(isa, sums, job.position);
        },
    );
}
