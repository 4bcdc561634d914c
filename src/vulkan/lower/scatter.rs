//! Scatter: each place learns which update is its own, and gathers that. So no result depends on timing.
//!
//! Updates that are to be combined are first sorted by place, and those of each place are folded into one.

use super::Lowering;
use super::expression::type_code;
use super::pass::{OUT, Order, Pass, word};
use crate::error::Result;
use crate::kernel::scatter::Scatter;
use crate::kernel::sort::Sort;
use crate::kernel::{Body, Expr, Kernel, Op, View};
use crate::tensor::{DType, Dims};
use crate::vulkan::interface::Shader;

/// How many totals one invocation folds in one pass.
const BRANCHES: usize = 32;

/// A Gather along the last axis of `data`, by `indices` repeated to `dims`.
fn picking(data: &View, indices: &View, dims: &[usize]) -> Body {
    let indices = indices.broadcast_to(dims).expect("only axes of size 1 differ");
    Body::Gather { data: data.clone().insert_axis(dims.len() - 1, dims[dims.len() - 1]), indices }
}

/// A pass with an invocation for each element of `out`, whose indices choose among `len` places.
fn per_update(out: &View, indices: &View, len: usize) -> Result<Pass> {
    let indices = indices.broadcast_to(&out.dims).expect("only axes of size 1 differ");
    let mut pass = Pass::new(Shader::Scatter, &Kernel::plain(Body::Map, out.clone()), &[&indices], Order::Given)?;
    pass.constants.out_type = type_code(indices.dtype);
    (pass.params.depth, pass.params.count) = (word(len)?, word(pass.columns)?);
    Ok(pass)
}

impl Lowering<'_> {
    pub(super) fn scatter(&mut self, kernel: &Kernel, scatter: &Scatter) -> Result<()> {
        let (last, dims) = (kernel.out.rank() - 1, &kernel.out.dims);
        // Rows that share their indices share the work on them.
        let shared = (0..last).filter(|&axis| scatter.indices.strides[axis] == 0);
        let indices = shared.fold(scatter.indices.clone(), |view, axis| view.narrow(axis, 0, 1));
        let (indices, updates) = match scatter.op {
            Some(op) => self.fold_updates(op, &indices, &scatter.updates, dims[last])?,
            None => (indices, scatter.updates.clone()),
        };

        let table_dims: Dims = indices.dims[..last].iter().chain([&dims[last]]).copied().collect();
        let (table, mut none) = (self.scratch(DType::I32, &table_dims), Expr::default());
        none.constant(DType::I32, -1);
        self.map(&Kernel::map(none, table.clone()))?;
        let mut pass = per_update(&table.select(last, 0).insert_axis(last, scatter.count()), &indices, dims[last])?;
        pass.bind(OUT, &table)?;
        pass.constants.to_partials = 1;
        self.push_per_item(pass, 2)?;

        let mut expr = Expr::identity(updates.dtype);
        let (data, number) =
            (expr.load(scatter.data.clone()), expr.load(table.broadcast_to(dims).expect("it has their axes")));
        let changed = scatter.op.map_or(0, |op| expr.apply(op, [data, 0]));
        expr.if_negative(number, data, changed);
        self.kernel(&Kernel { body: picking(&updates, &table, dims), expr, out: kernel.out.clone() })
    }

    /// Indices and updates in which the last update of each place is the total of all.
    fn fold_updates(&mut self, op: Op, indices: &View, updates: &View, len: usize) -> Result<(View, View)> {
        let (last, count) = (updates.rank() - 1, updates.dims[updates.rank() - 1]);
        let ([places, order], mut resolved) =
            ([(); 2].map(|()| self.scratch(DType::I64, &indices.dims)), Expr::copy_of(indices.clone()));
        resolved.resolve_index(0, len);
        self.map(&Kernel::map(resolved, places.clone()))?;
        self.kernel(&Kernel::plain(Body::Sort(Box::new(Sort { x: places, descending: false })), order.clone()))?;
        let mut sorted = |view: &View| {
            let out = self.scratch(view.dtype, &view.dims);
            self.kernel(&Kernel::plain(picking(view, &order, &view.dims), out.clone())).map(|()| out)
        };
        let (indices, updates) = (sorted(indices)?, sorted(updates)?);

        let mut pass = per_update(&updates, &indices, len)?;
        (pass.constants.mode, pass.constants.r#type) = (op as u32, pass.computed_type(updates.dtype));
        pass.constants.team = BRANCHES as u32;
        pass.enable(op, updates.dtype);
        for span in std::iter::successors(Some(1), |span| Some(span * BRANCHES)).take_while(|&span| span < count) {
            pass.params.part_depth = word(span)?;
            self.push_per_item(pass.clone(), 6)?;
        }
        let backwards = |view: View| view.slice(last, count - 1, count, -1);
        Ok((backwards(indices), backwards(updates)))
    }
}
