//! One shader over one grid, and how views become its parameters.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::expression;
use crate::error::{Result, error};
use crate::kernel::{self, DEVICE_ALIGNMENT, Kernel, View, coalesce, merge_axes};
use crate::tensor::DType;
use crate::vulkan::hazards::Touch;
use crate::vulkan::interface::{Access, Constants, Divisor, MAX_AXES, PANEL, Params, SLOTS, Shader, Slot, Variant};
use crate::vulkan::modules::Module;

const _: () = assert!(PANEL == kernel::PANEL);

/// The usual workgroup size, and the largest that every device allows.
pub const THREADS: usize = 128;
/// What reading or writing one element is worth, in arithmetic operations.
pub const ELEMENT_WORK: usize = 64;

pub const OUT: usize = Slot::Out as usize;
pub const A: usize = Slot::A as usize;
pub const B: usize = Slot::B as usize;
const OPERANDS: usize = Slot::Operands as usize;

/// A size as shaders hold it.
pub fn word(size: usize) -> Result<u32> {
    let fitting = i32::try_from(size).map(|size| size as u32);
    fitting.map_err(|_| error!(InvalidSize, "a size of {size} passes the Vulkan kernels' limit of {}", i32::MAX))
}

/// Nothing is divided by the size of an empty axis, so any value serves for it.
pub fn divisor(size: usize) -> Result<Divisor> {
    let value = word(size.max(1))?;
    let power = u64::from(value).next_power_of_two();
    let magic = ((power - u64::from(value)) << 32) / u64::from(value) + 1;
    Ok(Divisor { value, magic: magic as u32, shift: power.ilog2() })
}

/// A stride as shaders hold it: it wraps, and it is zero where it means nothing.
pub fn stride((size, stride): (usize, isize)) -> u32 {
    if size > 1 { stride as u32 } else { 0 }
}

impl Constants {
    pub fn set_access(&mut self, slot: usize, access: Access) {
        self.access = self.access & !(3 << (2 * slot)) | (access as u32) << (2 * slot);
    }
}

/// The memory behind one of a pass's tensors.
#[derive(Clone)]
pub struct Binding {
    pub slot: usize,
    pub touch: Touch,
    /// Where in the buffer the tensor's address points.
    pub base_bytes: usize,
    /// Whether it has as many elements as its range has room for.
    pub gapless: bool,
}

/// How the output's axes become rows and columns.
#[derive(Clone, Copy)]
pub enum Order {
    /// They keep their order, and the last one is the columns.
    Given,
    /// They follow the memory of the tensor in this slot.
    OfSlot(usize),
}

#[derive(Clone)]
pub struct Pass {
    pub step: usize,
    pub module: Module,
    /// The caller's SPIR-V, which runs in place of the module.
    pub custom: Option<Arc<[u32]>>,
    pub constants: Constants,
    /// All but the addresses.
    pub params: Params,
    /// The tensors that are not empty.
    pub bindings: SmallVec<[Binding; 4]>,
    pub groups: usize,
    pub group_work: u64,
    pub rows: usize,
    pub columns: usize,
}

impl Pass {
    /// A pass that ends in `kernel`'s expression and output.
    ///
    /// `aligned` are the body's views, for the slots from A on, whose leading axes are those of the output.
    pub fn new(shader: Shader, kernel: &Kernel, aligned: &[&View], order: Order) -> Result<Self> {
        let (constants, params) = Default::default();
        let module = Module { shader, float64: false, variant: Variant::Plain };
        let (custom, bindings) = (None, SmallVec::new());
        let mut pass = Self {
            step: 0,
            module,
            custom,
            constants,
            params,
            bindings,
            groups: 0,
            group_work: 0,
            rows: 0,
            columns: 0,
        };
        (pass.constants.threads, pass.constants.lanes, pass.constants.inner_rank) = (THREADS as u32, 1, 1);
        (pass.constants.team, pass.params.parts) = (1, divisor(1)?);
        expression::encode(&kernel.expr, &mut pass);

        let inputs = (A..).zip(aligned.iter().copied()).chain((OPERANDS..).zip(&kernel.expr.operands));
        let mut views = SmallVec::<[_; SLOTS]>::new();
        for (slot, view) in inputs.chain([(OUT, &kernel.out)]) {
            pass.bind(slot, view)?;
            // Only the strides matter from here on.
            let strides = view.axes().take(kernel.out.rank()).map(|axis| if view.is_empty() { 0 } else { axis.1 });
            views.push((slot, View { dims: kernel.out.dims.clone(), strides: strides.collect(), ..*view }));
        }
        word(kernel.out.len())?;
        pass.arrange(&mut views, order)?;
        Ok(pass)
    }

    /// Merges the axes that all the views allow, and sets the rows, the columns and their strides.
    fn arrange(&mut self, views: &mut [(usize, View)], order: Order) -> Result<()> {
        let leader = match order {
            Order::OfSlot(leader) => views.iter().find(|(slot, _)| *slot == leader).map(|(_, view)| view.clone()),
            Order::Given => None,
        };
        let mut leader = leader.unwrap_or_else(|| {
            self.split_off_columns(views);
            View::dense(0, DType::F32, &views[0].1.dims)
        });
        let mut all: SmallVec<[_; SLOTS]> = views.iter_mut().map(|(_, view)| view).collect();
        all.insert(0, &mut leader);
        coalesce(&mut all);
        drop(all);
        if let Order::OfSlot(_) = order {
            self.split_off_columns(views);
        }

        self.rows = views[0].1.len();
        self.constants.rank = set_sizes(&mut self.params.rows, views[0].1.axes())?;
        for (slot, view) in views {
            set_strides(&mut self.params.tensors[*slot].strides, view.axes());
        }
        Ok(())
    }

    fn split_off_columns(&mut self, views: &mut [(usize, View)]) {
        for (slot, view) in views {
            let axis = view.dims.pop().zip(view.strides.pop()).unwrap_or((1, 0));
            (self.columns, self.params.tensors[*slot].column_stride) = (axis.0, axis.1 as u32);
        }
    }

    /// Points `slot` at `view`, in place of what it held. The caller sets the strides.
    pub fn bind(&mut self, slot: usize, view: &View) -> Result<()> {
        self.bindings.retain(|binding| binding.slot != slot);
        let (bytes, size) = (view.byte_range(), view.dtype.size());
        let base_bytes = bytes.start - bytes.start % DEVICE_ALIGNMENT as usize;
        if u32::try_from(bytes.end - base_bytes).is_err() {
            return Err(error!(InvalidSize, "a tensor spans {} bytes; the limit on Vulkan is 4 GiB", bytes.len()));
        }
        word((bytes.end - base_bytes) / size)?;
        if !view.is_empty() {
            self.params.tensors[slot].offset = (view.offset - base_bytes / size) as u32;
            let (gapless, writes) = (view.len() * size == bytes.len(), slot == OUT || slot == Slot::Later as usize);
            let touch = Touch { buffer: view.buffer, bytes, writes };
            self.bindings.push(Binding { slot, touch, base_bytes, gapless });
        }
        Ok(())
    }

    /// Sets the inner axes, outermost first.
    pub fn set_inner(&mut self, axes: impl Iterator<Item = (usize, isize)>) -> Result<()> {
        let merged = merge_axes(axes);
        self.constants.inner_rank = set_sizes(&mut self.params.inner, merged.iter().copied())?;
        set_strides(&mut self.params.inner_strides, merged.into_iter());
        Ok(())
    }

    /// Whether every row of `slot` starts on a multiple of four elements.
    pub fn has_aligned_rows(&self, slot: usize) -> bool {
        let tensor = &self.params.tensors[slot];
        tensor.strides.iter().chain([&tensor.offset, &tensor.depth_stride]).all(|step| step.is_multiple_of(4))
    }

    /// How the fours of `slot` lie, in runs of `columns`.
    pub fn access(&self, slot: usize, columns: usize) -> Access {
        match self.params.tensors[slot].column_stride {
            0 => Access::Broadcast,
            1 if columns.is_multiple_of(4) && self.has_aligned_rows(slot) => Access::Vector,
            _ => Access::Scalar,
        }
    }

    /// Has each invocation take four columns, of runs of `columns`.
    pub fn use_four_lanes(&mut self, columns: usize) {
        self.constants.lanes = 4;
        for slot in self.bindings.iter().map(|binding| binding.slot) {
            self.constants.set_access(slot, self.access(slot, columns));
        }
    }

    /// Uses four lanes if `slot` holds whole vectors, and gives the number of lanes.
    pub fn choose_lanes(&mut self, slot: usize) -> usize {
        if self.access(slot, self.columns) == Access::Vector {
            self.use_four_lanes(self.columns);
        }
        self.constants.lanes as usize
    }

    /// Gives one invocation or team to each group of lanes, and returns how many there are.
    pub fn set_items(&mut self) -> Result<usize> {
        let in_row = self.columns / self.constants.lanes as usize;
        (self.params.columns, self.params.items) = (divisor(in_row)?, word(self.rows * in_row)?);
        Ok(self.rows * in_row)
    }

    /// A copy that leaves its results in `partials` instead of running the expression. `self` then starts from them.
    pub fn split_off_earlier(&mut self, partials: &View) -> Result<Self> {
        let mut earlier = self.clone();
        earlier.bindings.retain(|binding| binding.slot != OUT && binding.slot < OPERANDS);
        earlier.bind(Slot::Later as usize, partials)?;
        let constants = &mut earlier.constants;
        (constants.to_partials, constants.float_ops, constants.integer_ops) = (1, 0, 0);
        (constants.instructions, constants.code) = (1, Default::default());
        (OPERANDS..SLOTS).for_each(|slot| constants.set_access(slot, Access::Scalar));
        self.constants.from_partials = 1;
        self.bind(Slot::Earlier as usize, partials)?;
        Ok(earlier)
    }

    /// The work of the expression and the store for one element.
    pub fn element_work(&self) -> usize {
        ELEMENT_WORK * (1 + self.constants.instructions as usize)
    }

    pub fn strategy(&self) -> Strategy {
        let Constants { lanes, team, tile_m, tile_n, from_partials, .. } = self.constants;
        let module = self.custom.is_none().then_some(self.module);
        let adds_parts = self.module.shader == Shader::Map && from_partials != 0;
        Strategy { module, adds_parts, lanes, team, tile: [tile_m, tile_n], parts: self.params.parts.value }
    }
}

/// Fills `sizes` innermost first, and gives the rank that shaders see, which is never zero.
fn set_sizes(
    sizes: &mut [Divisor; MAX_AXES],
    axes: impl DoubleEndedIterator<Item = (usize, isize)> + ExactSizeIterator,
) -> Result<u32> {
    let rank = axes.len();
    if rank > MAX_AXES {
        return Err(error!(NotImplemented, "{rank} axes cannot be merged; the Vulkan kernels take {MAX_AXES}"));
    }
    for (entry, (size, _)) in sizes.iter_mut().zip(axes.rev()) {
        *entry = divisor(size)?;
    }
    Ok(rank.max(1) as u32)
}

/// Fills `strides` innermost first.
pub fn set_strides(strides: &mut [u32; MAX_AXES], axes: impl DoubleEndedIterator<Item = (usize, isize)>) {
    *strides = [0; MAX_AXES];
    strides.iter_mut().zip(axes.rev()).for_each(|(entry, axis)| *entry = stride(axis));
}

/// How a pass computes, such as `gemm_64x64_split4` or `normalize_vec4_team32_subgroups`.
pub struct Strategy {
    /// `None` for the caller's shader.
    module: Option<Module>,
    /// Whether it is the second pass of a split product.
    pub adds_parts: bool,
    lanes: u32,
    team: u32,
    tile: [u32; 2],
    parts: u32,
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { module: Some(module), lanes, team, tile: [m, n], parts, adds_parts } = *self else {
            return f.write_str("custom_shader");
        };
        if adds_parts {
            return f.write_str("sum");
        }
        let has_matrices = matches!(module.variant, Variant::Halves | Variant::Bytes);
        let details = [
            (m > 0).then(|| format!("_{m}x{n}")),
            (m == 0 && lanes > 1).then(|| format!("_vec{lanes}")),
            (team > 1 && !has_matrices).then(|| format!("_team{team}")),
            has_matrices.then(|| "_matrices".to_owned()),
            matches!(module.variant, Variant::Subgroups | Variant::Dots)
                .then(|| format!("_{:?}", module.variant).to_lowercase()),
            (parts > 1).then(|| format!("_split{parts}")),
        ];
        f.write_str(&format!("{:?}", module.shader).to_lowercase())?;
        details.iter().flatten().try_for_each(|detail| f.write_str(detail))
    }
}
