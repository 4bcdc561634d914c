//! How a product is spread over workgroups: the choice of tile, and splitting k between them.

use super::capabilities::Capabilities;
use super::interface::{Constants, TILE_K};
use super::lower::ELEMENT_WORK;

/// A part of k is never shorter than this, unless the limit on steps demands it.
const SHORTEST_PART: usize = 256;

/// The outputs of one workgroup, and of one of its invocations, as rows and columns.
#[derive(Clone, Copy)]
pub struct Tile {
    pub group: [usize; 2],
    pub thread: [usize; 2],
}

/// Each has 64 or 128 invocations, which divide both of its shared tiles evenly.
pub const TILES: [Tile; 4] = [
    Tile { group: [128, 64], thread: [8, 8] },
    Tile { group: [64, 64], thread: [4, 8] },
    Tile { group: [32, 32], thread: [4, 4] },
    Tile { group: [64, 16], thread: [4, 4] },
];

#[derive(Clone, Copy)]
pub struct Shape {
    pub batch: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

#[derive(Clone, Copy)]
pub struct Tiling {
    pub tile: Tile,
    /// The invocations that share the k of one output.
    pub team: usize,
    pub tiles: usize,
    pub parts: usize,
    pub part_depth: usize,
}

impl Tiling {
    pub fn new(capabilities: &Capabilities, Shape { batch, m, n, k }: Shape, tile: Tile, team: usize) -> Self {
        let tiles = batch.saturating_mul(m.div_ceil(tile.group[0]) * n.div_ceil(tile.group[1]));
        let wanted = (capabilities.busy_groups / tiles).min(k / SHORTEST_PART.max(32 * team)).max(1);
        // Each step covers four of k for each member.
        let longest = 4 * team * capabilities.max_steps;
        let part_depth = k.div_ceil(wanted).clamp(1, longest).next_multiple_of(TILE_K);
        Self { tile, team, tiles, parts: k.div_ceil(part_depth).max(1), part_depth }
    }

    /// A small tile wastes less at the edges and fills the device sooner, but loads more for each multiply-add.
    pub fn cheapest(capabilities: &Capabilities, shape: Shape, tiles: &[Tile]) -> Self {
        let cost = |Self { tile, tiles, parts, part_depth, .. }: &Self| {
            let loads = |[rows, columns]: [usize; 2]| 1.0 / rows as f64 + 1.0 / columns as f64;
            let each = *part_depth as f64 * (1.0 + 4.0 * loads(tile.thread) + 16.0 * loads(tile.group));
            let sum_of_parts = if *parts > 1 { 2.0 * ELEMENT_WORK as f64 } else { 0.0 };
            let slots = (*tiles as f64 * *parts as f64).max(capabilities.busy_groups as f64);
            slots * (tile.group[0] * tile.group[1]) as f64 * (each + sum_of_parts)
        };
        let candidates = tiles.iter().map(|tile| Self::new(capabilities, shape, *tile, 1));
        candidates.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there are tiles")
    }

    /// Sets the sizes of the tile and of the workgroup.
    pub fn specialize(&self, constants: &mut Constants) {
        let Tile { group, thread } = self.tile;
        [constants.tile_m, constants.tile_n] = group.map(|size| size as u32);
        [constants.thread_m, constants.thread_n] = thread.map(|size| size as u32);
        constants.threads = (group[0] / thread[0] * group[1] / thread[1] * self.team) as u32;
    }

    /// A workgroup's work, given that of finishing one element.
    pub fn group_work(&self, element_work: usize) -> usize {
        let [rows, columns] = self.tile.group;
        self.part_depth * (2 * rows * columns + (rows + columns) * ELEMENT_WORK / 4) + rows * columns * element_work
    }
}
