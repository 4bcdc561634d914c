//! What any linear kernel can be asked: its arrays, its format and its name.

use super::{Array, Factor, Format, Linear, LinearOp, Shaped};

/// One array of a kernel, with its extent and its use.
pub struct Use<'s, 'a> {
    pub array: &'s mut Array<'a>,
    /// Rows and columns of each member; zero where the array is known not to be touched.
    pub size: [usize; 2],
    pub reads: bool,
    pub writes: bool,
}

impl<'a> Linear<'a> {
    /// Shows `visit` each array, in the order of the variant's fields.
    #[inline(always)]
    pub fn for_each_array(&mut self, mut visit: impl FnMut(Use<'_, 'a>)) {
        const READ: (bool, bool) = (true, false);
        const WRITE: (bool, bool) = (false, true);
        const BOTH: (bool, bool) = (true, true);
        macro_rules! uses {
            ($($array:ident $size:expr, $access:ident);+) => {{
                $(visit(Use { array: $array, size: $size, reads: $access.0, writes: $access.1 });)+
            }};
        }
        let (m, n) = (self.m, self.n);
        let (all, one) = ([m, n], [1, 1]);
        #[inline(always)]
        fn unless_zero(factor: &Factor, size: [usize; 2]) -> [usize; 2] {
            if *factor == Factor::ZERO { [0, 0] } else { size }
        }
        match &mut self.op {
            LinearOp::Copy { x, out } => uses!(x all, READ; out all, WRITE),
            LinearOp::Swap { x, y } | LinearOp::Rotate { x, y, .. } => uses!(x all, BOTH; y all, BOTH),
            LinearOp::Scale { x, .. } => uses!(x all, BOTH),
            LinearOp::Combine { alpha, a, beta, b, out } => {
                uses!(a unless_zero(alpha, all), READ; b unless_zero(beta, all), READ; out all, WRITE)
            }
            LinearOp::Transform { x, y, h } => uses!(x all, BOTH; y all, BOTH; h [5, 1], READ),
            LinearOp::Fold { x, out, .. } => uses!(x all, READ; out one, WRITE),
            LinearOp::Dot { x, y, out } => uses!(x all, READ; y all, READ; out one, WRITE),
            LinearOp::Product { k, alpha, a, b, beta, c, out } => {
                uses!(a unless_zero(alpha, [m, *k]), READ; b unless_zero(alpha, [*k, n]), READ);
                uses!(c unless_zero(beta, all), READ; out all, WRITE)
            }
            LinearOp::Times { a, b, out } => uses!(a all, READ; b all, READ; out all, WRITE),
            LinearOp::Apply { a, b, beta, out, .. } => {
                let (inputs, access) = ([a.size()[1], n], (*beta != Factor::ZERO, true));
                let (size, a) = (a.pattern.stored_size(), &mut a.array);
                uses!(a size, READ; b inputs, READ; out all, access)
            }
            LinearOp::Triangular { a: Shaped { array, pattern, .. }, b, out, .. } => {
                uses!(array pattern.stored_size(), READ; b all, READ; out all, WRITE)
            }
            LinearOp::Invert { a: Shaped { array, .. }, out } => uses!(array all, READ; out all, WRITE),
            LinearOp::Rank { k, alpha, a, b, beta, out: Shaped { array, pattern, .. }, .. } => {
                uses!(a unless_zero(alpha, [m, *k]), READ);
                if let Some(b) = b {
                    uses!(b unless_zero(alpha, [*k, n]), READ);
                }
                let access = (*beta != Factor::ZERO, true);
                uses!(array pattern.stored_size(), access)
            }
        }
    }

    /// The format of its first array.
    #[inline(always)]
    pub fn format(&self) -> Format {
        use LinearOp::*;
        let (Copy { x, .. }
        | Swap { x, .. }
        | Scale { x, .. }
        | Combine { a: x, .. }
        | Rotate { x, .. }
        | Transform { x, .. }
        | Fold { x, .. }
        | Dot { x, .. }
        | Product { a: x, .. }
        | Times { a: x, .. }
        | Apply { b: x, .. }
        | Triangular { b: x, .. }
        | Invert { out: x, .. }
        | Rank { a: x, .. }) = &self.op;
        x.format
    }

    /// Its matrix that is stored in part, if it has one.
    #[inline(always)]
    pub fn shaped(&self) -> Option<&Shaped<'a>> {
        use LinearOp::*;
        match &self.op {
            Apply { a, .. } | Triangular { a, .. } | Invert { a, .. } | Rank { out: a, .. } => Some(a),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self.op {
            LinearOp::Copy { .. } => "copy",
            LinearOp::Swap { .. } => "swap",
            LinearOp::Scale { .. } => "scale",
            LinearOp::Combine { .. } => "combine",
            LinearOp::Rotate { .. } => "rotate",
            LinearOp::Transform { .. } => "transform",
            LinearOp::Fold { .. } => "fold",
            LinearOp::Dot { .. } => "dot",
            LinearOp::Product { .. } => "product",
            LinearOp::Times { .. } => "times",
            LinearOp::Apply { .. } => "apply",
            LinearOp::Triangular { solves: false, .. } => "triangular",
            LinearOp::Triangular { solves: true, .. } => "solve",
            LinearOp::Invert { .. } => "invert",
            LinearOp::Rank { .. } => "rank",
        }
    }
}
