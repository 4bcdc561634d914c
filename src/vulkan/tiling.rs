//! How a product is spread over workgroups: the choice of tile, and splitting k between them.

use std::fmt;

use super::capabilities::Capabilities;
use super::interface::Constants;
use super::lower::{ELEMENT_WORK, THREADS};

/// A part of k is a multiple of this, which is whole rounds of any tile.
const PART_STEP: usize = 32;

/// The outputs of one workgroup, and of one of its invocations or subgroups, as rows and columns.
#[derive(Clone, Copy)]
pub struct Tile {
    pub group: [usize; 2],
    pub thread: [usize; 2],
}

const fn tile(group: [usize; 2], thread: [usize; 2]) -> Tile {
    Tile { group, thread }
}

/// Their invocations divide both shared tiles evenly. The first four have at most 128, and fit every device.
pub const TILES: [Tile; 8] = [
    tile([128, 64], [8, 8]),
    tile([64, 64], [4, 8]),
    tile([32, 32], [4, 4]),
    tile([64, 16], [4, 4]),
    tile([128, 128], [8, 8]),
    tile([64, 64], [8, 8]),
    tile([128, 32], [8, 4]),
    tile([32, 64], [4, 4]),
];

/// The same for the matrix units, counted in matrices.
const MATRIX_TILES: [Tile; 7] = [
    tile([16, 8], [4, 4]),
    tile([8, 8], [4, 4]),
    tile([8, 8], [4, 2]),
    tile([8, 4], [4, 2]),
    tile([8, 2], [2, 2]),
    tile([4, 4], [2, 2]),
    tile([2, 2], [1, 1]),
];

/// The largest workgroup of any shader with matrices: eight subgroups for a product, and the usual one for attention.
pub fn most_matrix_threads(subgroup: usize) -> usize {
    THREADS.max(8 * subgroup)
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub batch: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

/// What multiplies.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// Teams of invocations that share the k of their outputs, straight from memory.
    Teams,
    /// Single invocations, from shared tiles.
    Scalars,
    /// Subgroups, with cooperative matrices of this shape.
    Matrices([usize; 3]),
}

#[derive(Clone, Copy)]
pub struct Tiling {
    pub unit: Unit,
    pub tile: Tile,
    /// The invocations that share the outputs of `tile.thread`.
    pub team: usize,
    pub tiles: usize,
    pub parts: usize,
    pub part_depth: usize,
}

impl Tiling {
    /// For teams, which split k until the device is busy.
    pub fn new(capabilities: &Capabilities, shape: Shape, tile: Tile, team: usize) -> Self {
        let whole = Self::whole(shape, Unit::Teams, tile, team);
        whole.split(capabilities, shape.k, (capabilities.busy_groups / whole.tiles).min(shape.k / (32 * team).max(256)))
    }

    fn whole(Shape { batch, m, n, k }: Shape, unit: Unit, tile: Tile, team: usize) -> Self {
        let tiles = batch.saturating_mul(m.div_ceil(tile.group[0]) * n.div_ceil(tile.group[1]));
        Self { unit, tile, team, tiles, parts: 1, part_depth: k }
    }

    /// In about `wanted` parts, or in as many as the limit on steps demands.
    fn split(self, capabilities: &Capabilities, k: usize, wanted: usize) -> Self {
        // Each step covers four of k for each member.
        let longest = 4 * self.team * capabilities.max_steps;
        let part_depth = k.div_ceil(wanted.max(1)).clamp(1, longest).next_multiple_of(PART_STEP);
        Self { parts: k.div_ceil(part_depth).max(1), part_depth, ..self }
    }

    /// The splits that are worth considering, from none on.
    fn splits(self, capabilities: &Capabilities, k: usize) -> impl Iterator<Item = Self> {
        let most = (4 * capabilities.busy_groups / self.tiles).min(k / (2 * PART_STEP)).max(1);
        let counts = std::iter::successors(Some(1), |count| Some((count + 1).max(count * 3 / 2)));
        counts.take_while(move |&count| count <= most).map(move |count| self.split(capabilities, k, count))
    }

    /// Every way for the ordinary units, and for the matrix units if the operands suit their `matrix`.
    pub fn candidates(capabilities: &Capabilities, shape: Shape, matrix: Option<[usize; 3]>) -> Vec<Self> {
        let on_matrices = matrix.into_iter().flat_map(|matrix @ [m, n, _]| {
            MATRIX_TILES.map(|Tile { group, thread }| {
                let [group, thread] = [group, thread].map(|[rows, columns]| [rows * m, columns * n]);
                Self::whole(shape, Unit::Matrices(matrix), Tile { group, thread }, capabilities.matrices.subgroup)
            })
        });
        let all = on_matrices.chain(TILES.map(|tile| Self::whole(shape, Unit::Scalars, tile, 1)));
        all.filter(|whole| whole.fits(capabilities)).flat_map(|whole| whole.splits(capabilities, shape.k)).collect()
    }

    /// The ways for at most `rows` rows at a time. The first is the usual one.
    pub fn for_few_rows(capabilities: &Capabilities, shape: Shape, rows: usize) -> impl Iterator<Item = Self> {
        let with = move |team| Self::new(capabilities, shape, tile([rows, 4 * THREADS / team], [rows, 4]), team);
        let others = [4, 16, 32].into_iter().flat_map(move |team| with(team).splits(capabilities, shape.k));
        [with(if shape.k >= 128 { 32 } else { 4 })].into_iter().chain(others)
    }

    /// The best of some tiles for the ordinary units.
    pub fn cheapest(capabilities: &Capabilities, shape: Shape, tiles: &[Tile]) -> Self {
        let wholes = tiles.iter().map(|tile| Self::whole(shape, Unit::Scalars, *tile, 1));
        Self::fastest(capabilities, wholes.flat_map(|whole| whole.splits(capabilities, shape.k)))
            .expect("there are tiles")
    }

    pub fn fastest(capabilities: &Capabilities, candidates: impl Iterator<Item = Self>) -> Option<Self> {
        let timed = candidates.map(|tiling| (tiling.cycles(capabilities), tiling));
        timed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, tiling)| tiling)
    }

    /// A rough time on cores that each do 128 multiply-adds in a cycle, or four times that with matrices.
    ///
    /// A small tile wastes less at the edges and fills the device sooner, but loads more for each multiply-add. Parts
    /// fill it too, and shorten the chain of rounds that each wait for memory, but cost a second pass.
    fn cycles(&self, capabilities: &Capabilities) -> f64 {
        /// How many workgroups a core runs at once.
        const RESIDENT: usize = 3;
        let Self { tile: Tile { group, thread }, .. } = *self;
        let loads = |[rows, columns]: [usize; 2]| 1.0 / rows as f64 + 1.0 / columns as f64;
        let each = match self.unit {
            Unit::Matrices(_) => (1.0 + 32.0 * loads(thread) + 128.0 * loads(group)) / 2048.0,
            _ => (1.0 + 4.0 * loads(thread) + 16.0 * loads(group)) / 256.0,
        };
        let turns = self.tiles.saturating_mul(self.parts).div_ceil(capabilities.cores());
        let finishing = if self.parts > 1 { 0.4 } else { 0.2 };
        let computing = turns as f64 * (group[0] * group[1]) as f64 * (self.part_depth as f64 * each + finishing);
        let round = if self.unit == Unit::Scalars { self.depth() } else { PART_STEP };
        let (rounds, latency) = (self.part_depth / round, capabilities.latency_cycles as f64);
        let waiting = turns.div_ceil(RESIDENT) as f64 * rounds as f64 * latency;
        computing.max(waiting) + computing.min(waiting) / 4.0 + if self.parts > 1 { 10.0 * latency } else { 0.0 }
    }

    fn threads(&self) -> usize {
        let Tile { group, thread } = self.tile;
        group[0] / thread[0] * group[1] / thread[1] * self.team
    }

    /// The words of k in a shared tile.
    pub fn depth(&self) -> usize {
        if self.unit == Unit::Scalars && self.tile.thread == [8, 8] { 8 } else { 16 }
    }

    /// What `gemm.comp` takes with this many buffers, at most.
    fn shared_bytes(&self, buffers: usize) -> usize {
        let (Tile { group: [rows, columns], thread }, depth) = (self.tile, self.depth());
        let words = match self.unit {
            Unit::Matrices([m, ..]) => {
                (buffers * (rows + columns) * (depth + 4)).max(rows / thread[0] * m * (columns + 4))
            }
            _ => buffers * depth * (rows + columns + 8),
        };
        4 * (words + rows + columns)
    }

    fn fits(&self, capabilities: &Capabilities) -> bool {
        let threads = self.threads();
        (32..=capabilities.max_threads).contains(&threads)
            && self.shared_bytes(1) <= capabilities.shared_bytes
            && self.tile.group.iter().all(|lines| (lines * self.depth() / 4).is_multiple_of(threads))
    }

    /// Two if they fit, which saves a barrier in each round.
    pub fn buffers(&self, capabilities: &Capabilities) -> usize {
        1 + usize::from(self.shared_bytes(2) <= capabilities.shared_bytes)
    }

    /// Sets the sizes of the tile and of the workgroup.
    pub fn specialize(&self, constants: &mut Constants) {
        [constants.tile_m, constants.tile_n] = self.tile.group.map(|size| size as u32);
        [constants.thread_m, constants.thread_n] = self.tile.thread.map(|size| size as u32);
        constants.threads = self.threads() as u32;
    }

    /// A workgroup's work, given that of finishing one element.
    pub fn group_work(&self, element_work: usize) -> usize {
        let [rows, columns] = self.tile.group;
        self.part_depth * (2 * rows * columns + (rows + columns) * ELEMENT_WORK / 4) + rows * columns * element_work
    }
}

/// As a tuning file has it, such as `scalars 128x64 8x8 parts=2`.
impl fmt::Display for Tiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self.unit {
            Unit::Teams => "teams",
            Unit::Scalars => "scalars",
            Unit::Matrices(_) => "matrices",
        };
        let Tile { group: [m, n], thread: [rows, columns] } = self.tile;
        write!(f, "{unit} {m}x{n} {rows}x{columns} parts={}", self.parts)
    }
}
