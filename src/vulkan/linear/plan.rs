//! Chooses how a task is computed, from its sizes, formats and row and column strides alone, and makes its passes.

use smallvec::{SmallVec, smallvec};

use super::shaped::{Tasks, add_tasks};
use super::task::{A, B, C, Job, OUT, PARTIALS, Spread, Task};
use crate::error::{Result, error};
use crate::kernel::LinearPlan;
use crate::kernel::linear::{Factor, Linear, Starts};
use crate::tensor::{DType, Number};
use crate::vulkan::capabilities::Capabilities;
use crate::vulkan::interface::{
    Constants, Each, LinearParams, Matrices, Params, Scalar, Shader, Strides, TILE_K, Total, Variant,
};
use crate::vulkan::lower::{ELEMENT_WORK, THREADS, divisor, type_code, word};
use crate::vulkan::modules::Module;
use crate::vulkan::tiling::{Shape, TILES, Tile, Tiling};

/// Keeps a pass's count of invocations within 31 bits.
const MOST_OUTPUTS: usize = 1 << 30;
/// A product with no more columns than this, or no more elements than the next, goes without shared tiles.
const FEW_COLUMNS: usize = 2;
const FEW_ELEMENTS: usize = 256;
/// The deepest sum that a tile keeps in one register.
const DEEPEST_PLAIN_SUM: usize = 2048;
/// Teams wait for memory, so it takes this many times as many of their workgroups to keep a device busy.
const TEAM_CROWDING: usize = 8;
/// The teams in a workgroup, at least, where neighbouring teams read neighbouring memory.
const NEIGHBOURS: usize = 32;

/// One shader over one grid.
pub struct Pass {
    pub module: Module,
    pub constants: Constants,
    /// All but the addresses of lists.
    pub params: LinearParams,
    /// In their place, those of a large product that runs as a model's.
    pub as_gemm: Option<Box<Params>>,
    pub groups: usize,
    pub group_work: u64,
}

#[derive(Clone, Copy)]
enum Method {
    /// With this many columns side by side.
    Each {
        band: usize,
    },
    Teams {
        tiling: Tiling,
        interleaved: bool,
    },
    Tiles(Tiling),
}

/// A kernel's tasks, which run in order and use the workspace in turn.
pub struct Plan<'a>(SmallVec<[Step<'a>; 1]>);

struct Step<'a> {
    task: Task<'a>,
    method: Method,
    /// How many members, and columns of each, one round of passes takes. Rounds use the workspace in turn.
    round: [usize; 2],
    float64: bool,
    unrolls: bool,
}

/// Whether `spread`'s elements are closer along axis `first` than along `second`.
fn is_closer(spread: Option<Spread>, first: usize, second: usize) -> bool {
    spread.is_some_and(|spread| spread.strides[first].unsigned_abs() < spread.strides[second].unsigned_abs())
}

/// Enough members for each to take a few steps of four.
fn team_for(depth: usize, interleaved: bool) -> usize {
    (depth / 16).next_power_of_two().min(if interleaved { THREADS / NEIGHBOURS } else { THREADS })
}

impl<'a> Plan<'a> {
    pub fn new(linear: &Linear<'a>, capabilities: &Capabilities) -> Result<Self> {
        let mut tasks = Tasks::new();
        add_tasks(linear, &mut tasks);
        let steps = tasks.into_iter().enumerate().map(|(step, task)| Step::new(Task { step, ..task }, capabilities));
        steps.collect::<Result<_>>().map(Self)
    }

    /// That of its widest task, with the most workspace that any needs.
    pub fn summary(&self) -> LinearPlan {
        let summaries = self.0.iter().map(Step::summary);
        let workspace_bytes = summaries.clone().map(|own| own.workspace_bytes).max().unwrap_or(0);
        LinearPlan { workspace_bytes, ..summaries.max_by_key(|own| own.workers).expect("a kernel has a task") }
    }

    /// The tasks in pieces, each with its place for partial results. None has a list longer than `most_listed`.
    pub fn rounds(&self, workspace: u64, most_listed: usize) -> impl Iterator<Item = Task<'a>> {
        self.0.iter().flat_map(move |step| step.rounds(workspace, most_listed))
    }

    pub fn passes(&self, round: &Task) -> Result<SmallVec<[Pass; 2]>> {
        self.0[round.step].passes(round)
    }
}

impl<'a> Step<'a> {
    fn new(mut task: Task<'a>, capabilities: &Capabilities) -> Result<Self> {
        let Shape { m, n, k, .. } = task.shape;
        [m, n, k].into_iter().try_for_each(|size| word(size).map(drop))?;
        let computes = !matches!(task.job, Job::Each(Each::Copy | Each::Swap));
        let float64 = computes && task.formats.iter().any(|format| format.dtype == DType::F64);
        capabilities.require_float64(float64)?;
        capabilities.require_lane_addresses(true)?;

        // Rows run along the output's memory, or else along the longer side of a thin product.
        let thin = task.job == Job::Total(Total::Product) && m.min(n) <= FEW_COLUMNS;
        if task.shaped.is_none() && if thin || m.min(n) == 1 { n > m } else { is_closer(task.operands[OUT], 1, 0) } {
            task.transpose();
        }
        let Shape { batch, m, n, .. } = task.shape;
        let method = match task.job {
            Job::Each(_) => {
                let lies_across = |operand: usize| {
                    task.operands[operand].is_some_and(|spread| spread.strides[1] != 0)
                        && is_closer(task.operands[operand], 1, 0)
                };
                Method::Each { band: if n >= 8 && (lies_across(A) || lies_across(C)) { 8 } else { 1 } }
            }
            Job::Total(_) if thin || m.saturating_mul(n) <= FEW_ELEMENTS => {
                let interleaved = m >= NEIGHBOURS / 4
                    && (is_closer(task.operands[A], 0, 2) || (task.shaped == Some(A) && task.shaping.transposed == 0));
                let team = team_for(k, interleaved);
                let busy_groups = capabilities.busy_groups * TEAM_CROWDING;
                let shape = Shape { batch: 1, m: batch.saturating_mul(m * n), n: 1, k };
                let tile = Tile { group: [THREADS / team, 1], thread: [1, 1] };
                let tiling = Tiling::new(&Capabilities { busy_groups, ..*capabilities }, shape, tile, team);
                Method::Teams { tiling, interleaved }
            }
            // Wider numbers leave registers and shared memory for the smaller tiles only.
            Job::Total(_) => {
                let format = task.formats[0];
                let too_large = usize::from(format.complex || !format.dtype.is_float()) + usize::from(float64);
                Method::Tiles(Tiling::cheapest(capabilities, task.shape, &TILES[too_large..3]))
            }
        };
        task.forget_unread();

        let mut plan = Self { task, method, round: [batch, n], float64, unrolls: capabilities.unrolls };
        let outputs = capabilities.workspace_bytes.checked_div(plan.output_bytes()).unwrap_or(MOST_OUTPUTS);
        let columns = (outputs / m).max(1).next_multiple_of(plan.tile()[1]).min(n);
        plan.round = [(outputs / m / n).clamp(1, batch), columns];
        Ok(plan)
    }

    fn parts(&self) -> usize {
        match self.method {
            Method::Each { .. } => 1,
            Method::Teams { tiling, .. } | Method::Tiles(tiling) => tiling.parts,
        }
    }

    fn tile(&self) -> [usize; 2] {
        match self.method {
            Method::Each { band } => [4 * THREADS / band, band],
            Method::Teams { tiling, .. } | Method::Tiles(tiling) => tiling.tile.group,
        }
    }

    /// The size of one part's result, as the shaders store it.
    fn partial_bytes(&self) -> usize {
        let (format, real_bytes) = (self.task.formats[0], if self.float64 { 8 } else { 4 });
        match self.task.job {
            Job::Total(Total::Largest | Total::Smallest) => 16,
            Job::Total(Total::Norm) => 3 * real_bytes,
            _ if format.complex || !format.dtype.is_float() => 2 * real_bytes,
            _ => real_bytes,
        }
    }

    /// The workspace that each output needs.
    fn output_bytes(&self) -> usize {
        if self.parts() > 1 { self.parts() * self.partial_bytes() } else { 0 }
    }

    fn summary(&self) -> LinearPlan {
        let Shape { batch, m, n, .. } = self.task.shape;
        let (strategies, workers) = match self.method {
            Method::Each { .. } => (["elementwise"; 2], batch.saturating_mul(m.div_ceil(4) * n).div_ceil(THREADS)),
            Method::Teams { tiling, .. } => (["teams", "teams_split_k"], tiling.tiles),
            Method::Tiles(tiling) => (["tiled", "tiled_split_k"], tiling.tiles),
        };
        LinearPlan {
            workspace_bytes: (self.round[0] * self.round[1] * m).saturating_mul(self.output_bytes()),
            strategy: strategies[usize::from(self.parts() > 1)],
            tile: self.tile(),
            workers: workers.saturating_mul(self.parts()),
        }
    }

    fn rounds(&self, workspace: u64, most_listed: usize) -> impl Iterator<Item = Task<'a>> {
        let (Shape { batch, m, n, .. }, [members, columns]) = (self.task.shape, self.round);
        let members = if self.task.is_listed() { members.min(most_listed) } else { members };
        let cut = |len: usize, step: usize| (0..len).step_by(step).map(move |start| start..len.min(start + step));
        let pieces =
            cut(batch, members).flat_map(move |members| cut(n, columns).map(move |cut| (members.clone(), cut)));
        pieces.map(move |(members, columns)| {
            let mut round = self.task.narrow(members, columns);
            let sizes = [1, m, m * round.shape.n, m * round.shape.n * round.shape.batch];
            let [row, column, stride_bytes, part] = sizes.map(|size| (size * self.partial_bytes()) as i64);
            round.operands[PARTIALS] = (self.parts() > 1).then(|| Spread {
                starts: Starts::Strided { first: workspace, stride_bytes },
                strides: [row, column, part],
                element_bytes: self.partial_bytes(),
                conjugate: false,
                written: true,
            });
            round.parts = self.parts();
            round
        })
    }

    fn passes(&self, round: &Task) -> Result<SmallVec<[Pass; 2]>> {
        let Shape { batch, m, n, k } = round.shape;
        let mut passes: SmallVec<[Pass; 2]> = smallvec![match self.method {
            Method::Each { band } => {
                let (quads, bands) = (m.div_ceil(4), n.div_ceil(band));
                let mut pass = self.pass(Shader::LinearMap, round, [quads, bands], [1, k])?;
                let (items, elements) =
                    (batch * quads * bands * band, 12 + if round.shaped == Some(A) { k * k } else { 0 });
                (pass.params.band, pass.params.items) = (divisor(band)?, word(items)?);
                (pass.groups, pass.group_work) =
                    (items.div_ceil(THREADS), self.weigh(THREADS * elements * ELEMENT_WORK));
                pass
            }
            Method::Teams { tiling, interleaved } => {
                self.teams(round, tiling.team, interleaved, [tiling.parts, tiling.part_depth])?
            }
            Method::Tiles(tiling) => {
                let tiles = [m.div_ceil(tiling.tile.group[0]), n.div_ceil(tiling.tile.group[1])];
                let mut pass = self.pass(Shader::LinearTiles, round, tiles, [tiling.parts, tiling.part_depth])?;
                tiling.specialize(&mut pass.constants);
                let is_integer = !round.formats[0].dtype.is_float();
                pass.constants.blocked = (is_integer || tiling.part_depth > DEEPEST_PLAIN_SUM).into();
                pass.constants.unroll = if self.unrolls { TILE_K as u32 / 2 } else { 1 };
                for (operand, line) in [(A, 0), (B, 1)] {
                    pass.params.operands[operand].deep = is_closer(round.operands[operand], 2, line).into();
                }
                pass.groups = word(batch * tiles[0] * tiles[1] * tiling.parts)? as usize;
                pass.group_work = self.weigh(tiling.group_work(2 * ELEMENT_WORK));
                pass
            }
        }];
        if self.parts() > 1 {
            // Interleaved teams are small, so they suit only a few parts.
            let interleaved = batch * m * n >= NEIGHBOURS && self.parts() <= THREADS;
            let mut last = self.teams(round, team_for(self.parts(), interleaved), interleaved, [1, self.parts()])?;
            (last.params.depth, last.params.from_partials) = (word(self.parts())?, 1);
            passes.push(last);
        }
        Ok(passes)
    }

    /// Work on reals of f32, as work on this task's numbers. Many GPUs are far slower with f64.
    fn weigh(&self, work: usize) -> u64 {
        work as u64 * if self.task.formats[0].complex { 4 } else { 1 } * if self.float64 { 16 } else { 1 }
    }

    fn teams(&self, round: &Task, team: usize, interleaved: bool, [parts, part_depth]: [usize; 2]) -> Result<Pass> {
        let Shape { batch, m, n, .. } = round.shape;
        let mut pass = self.pass(Shader::LinearFold, round, [m, n], [parts, part_depth])?;
        let (items, teams) = (batch * m * n, THREADS / team);
        (pass.params.items, pass.params.team_log) = (word(items)?, team.ilog2());
        pass.params.interleaved = interleaved.into();
        pass.groups = word(items.div_ceil(teams) * parts)? as usize;
        pass.group_work = self.weigh(teams * (part_depth + 1) * 2 * ELEMENT_WORK);
        Ok(pass)
    }

    /// What all passes have. The grid has `rows` by `columns` places for each member.
    fn pass(&self, shader: Shader, round: &Task, [rows, columns]: [usize; 2], split: [usize; 2]) -> Result<Pass> {
        let mut types = round.formats.map(|format| format.dtype);
        let mode = match round.job {
            Job::Each(each) => each as u32,
            Job::Total(total) => total as u32,
        };
        if let Job::Each(Each::Copy | Each::Swap) = round.job {
            types = [[DType::U8, DType::U16, DType::U32, DType::U64][types[0].size().ilog2() as usize]; 2];
        }
        let constants = Constants {
            threads: THREADS as u32,
            mode,
            r#type: type_code(types[0]),
            out_type: type_code(types[1]),
            complex: round.formats[0].complex.into(),
            shaped: round.shaped.map_or(0, |operand| operand as u32 + 1),
            // A stored factor may have any type.
            types: !0,
            ..Default::default()
        };
        let params = LinearParams {
            operands: round.operands.map(|spread| spread.map(matrices).unwrap_or_default()),
            factors: [self.scalar(round.factors[0])?, self.scalar(round.factors[1])?],
            shaping: round.shaping,
            rows: divisor(rows)?,
            columns: divisor(columns)?,
            parts: divisor(split[0])?,
            part_depth: word(split[1])?,
            m: round.shape.m as u32,
            n: round.shape.n as u32,
            depth: round.shape.k as u32,
            ..Default::default()
        };
        let module = Module { shader, float64: self.float64, variant: Variant::Plain };
        Ok(Pass { module, constants, params, as_gemm: None, groups: 0, group_work: 0 })
    }

    fn scalar(&self, factor: Factor) -> Result<Scalar> {
        let working = if self.float64 { DType::F64 } else { self.task.formats[0].working() };
        match factor {
            Factor::Value(parts) => {
                let [re, im] = parts.map(|part| Number::Float(part).to_bits(working));
                Ok(Scalar { re, im, ..Default::default() })
            }
            Factor::Stored { address, format }
                if format.working() == working || (self.float64 && format.dtype.is_float()) =>
            {
                Ok(Scalar { address, r#type: type_code(format.dtype), is_complex: format.complex.into(), re: 0, im: 0 })
            }
            Factor::Stored { format, .. } => {
                Err(error!(NotImplemented, "a factor of type {format} in the device's memory cannot scale {working}"))
            }
        }
    }
}

fn matrices(spread: Spread) -> Matrices {
    let (start, member) = match spread.starts {
        Starts::Strided { first, stride_bytes } => (first, stride_bytes as u64),
        Starts::Listed { offset_bytes, .. } => (offset_bytes as u64, 0),
    };
    let [row, column, depth] = spread.strides.map(|stride| stride as u64);
    Matrices {
        start,
        list: 0,
        strides: Strides { member, row, column, depth },
        conjugate: spread.conjugate.into(),
        deep: 0,
    }
}
