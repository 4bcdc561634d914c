//! The expressions that real models fuse into a body, and random ones.

use crate::diagnose::kernels::case::{Case, Layout};
use crate::kernel::{Body, Expr, Kernel, MAX_INSTRUCTIONS, MAX_OPERANDS, Op, Reg};
use crate::tensor::DType;

/// All but `Plain` and `Cast` need a body that gives floats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Epilogue {
    Plain,
    Scale,
    Bias,
    BiasRelu,
    BiasClamp,
    BiasResidualRelu,
    BiasGelu,
    BiasSilu,
    /// A factor and a bias for each column.
    Affine,
    /// BLAS's `alpha * body + beta * c`, with `c` laid out unlike the output.
    Blend,
    RowBias,
    BatchBias,
    /// The body on the right of a subtraction.
    Subtracted,
    Mask,
    Cast(DType),
    Random,
}

impl Epilogue {
    pub const ALL: [Self; 17] = {
        use Epilogue::*;
        [
            Bias,
            BiasRelu,
            Scale,
            BiasClamp,
            BiasResidualRelu,
            BiasGelu,
            Plain,
            Affine,
            Blend,
            BiasSilu,
            RowBias,
            Cast(DType::F16),
            BatchBias,
            Subtracted,
            Mask,
            Cast(DType::I32),
            Random,
        ]
    };
}

impl Case {
    /// Adds a kernel that writes a new tensor.
    pub fn emit(&mut self, body: Body, epilogue: Epilogue, dims: &[usize], layout: Layout) {
        let mut draft = Draft { expr: Expr::identity(body.dtype().expect("it is no Map")), case: self, dims };
        draft.extend(epilogue);
        let expr = draft.expr;
        let out = self.tensor(expr.dtype(expr.result()), dims, layout);
        self.kernels.push(Kernel { body, expr, out });
    }

    /// Adds a Map that writes a new tensor.
    pub fn emit_map(&mut self, expr: Expr, dims: &[usize], layout: Layout) {
        let out = self.tensor(expr.dtype(expr.result()), dims, layout);
        self.kernels.push(Kernel::map(expr, out));
    }

    /// Grows a float expression to the limits on instructions and operands.
    pub fn grow(&mut self, expr: Expr, dims: &[usize]) -> Expr {
        let mut draft = Draft { expr, case: self, dims };
        draft.extend(Epilogue::Random);
        draft.expr
    }
}

/// An expression being extended. Each step works on the result so far, so that no instruction is dead.
struct Draft<'a> {
    case: &'a mut Case,
    dims: &'a [usize],
    expr: Expr,
}

impl Draft<'_> {
    fn extend(&mut self, epilogue: Epilogue) {
        let (rank, body) = (self.dims.len(), self.expr.result());
        let (columns, dtype) = (|axis| axis + 1 == rank, self.expr.dtype(body));
        match epilogue {
            Epilogue::Plain => body,
            Epilogue::Scale => self.constant(Op::Mul, 0.3),
            Epilogue::Bias => self.operand(Op::Add, Layout::Dense, columns),
            Epilogue::BiasRelu => self.after(Epilogue::Bias).constant(Op::Max, 0.0),
            Epilogue::BiasClamp => self.after(Epilogue::BiasRelu).constant(Op::Min, 6.0),
            Epilogue::BiasResidualRelu => {
                self.after(Epilogue::Bias).operand(Op::Add, Layout::Dense, |_| true);
                self.constant(Op::Max, 0.0)
            }
            Epilogue::BiasGelu => self.after(Epilogue::Bias).unary(Op::Gelu),
            Epilogue::BiasSilu => {
                let x = self.after(Epilogue::Bias).expr.result();
                let gate = self.unary(Op::Sigmoid);
                self.expr.apply(Op::Mul, [x, gate])
            }
            Epilogue::Affine => {
                self.operand(Op::Mul, Layout::Dense, columns);
                self.operand(Op::Add, Layout::Offset, columns)
            }
            Epilogue::Blend => {
                let product = self.constant(Op::Mul, -1.5);
                self.load(dtype, Layout::Transposed, |_| true);
                let c = self.constant(Op::Mul, 0.75);
                self.expr.apply(Op::Add, [product, c])
            }
            Epilogue::RowBias => self.operand(Op::Add, Layout::Dense, |axis| axis + 2 == rank),
            Epilogue::BatchBias => self.operand(Op::Add, Layout::Padded(1), |axis| axis == 0 || columns(axis)),
            Epilogue::Subtracted => {
                let minuend = self.load(dtype, Layout::Reversed, columns);
                self.expr.apply(Op::Sub, [minuend, body])
            }
            Epilogue::Mask => {
                let scaled = self.constant(Op::Mul, 0.125);
                let mask = self.load(DType::Bool, Layout::Offset, |axis| axis + 2 >= rank);
                let masked = self.expr.constant(dtype, f64::NEG_INFINITY);
                self.expr.apply(Op::Select, [mask, scaled, masked])
            }
            Epilogue::Cast(dtype) => self.expr.cast(body, dtype),
            Epilogue::Random => self.random(),
        };
    }

    fn after(&mut self, epilogue: Epilogue) -> &mut Self {
        self.extend(epilogue);
        self
    }

    fn unary(&mut self, op: Op) -> Reg {
        self.expr.apply(op, [self.expr.result()])
    }

    fn constant(&mut self, op: Op, constant: f64) -> Reg {
        self.expr.apply_constant(op, self.expr.result(), constant)
    }

    fn load(&mut self, dtype: DType, layout: Layout, varying: impl Fn(usize) -> bool) -> Reg {
        self.expr.load(self.case.broadcast(dtype, self.dims, layout, varying))
    }

    fn operand(&mut self, op: Op, layout: Layout, varying: impl Fn(usize) -> bool) -> Reg {
        let value = self.expr.result();
        let operand = self.load(self.expr.dtype(value), layout, varying);
        self.expr.apply(op, [value, operand])
    }

    fn random(&mut self) -> Reg {
        use Layout::{Dense, Offset, Padded, Reversed, Scattered, Transposed};
        let mut earlier = Vec::new();
        loop {
            let (value, room) = (self.expr.result(), MAX_INSTRUCTIONS - self.expr.code.len());
            earlier.push(value);
            let other = self.case.choose(&earlier);
            // Clamps are left to the named epilogues: here they would hide the steps before them.
            let op = self.case.choose(&[Op::Add, Op::Sub, Op::Mul]);
            match self.case.rng.u8(..8) {
                _ if room == 0 => return value,
                0..4 if room > 1 && self.expr.operands.len() < MAX_OPERANDS => {
                    let layout = self.case.choose(&[Dense, Dense, Offset, Padded(3), Transposed, Reversed, Scattered]);
                    let (op, varying) =
                        (self.case.choose(&[op, op, Op::Div]), self.case.rng.u8(..) | self.case.rng.u8(..));
                    self.operand(op, layout, |axis| varying >> axis & 1 == 1)
                }
                4 if room > 1 => {
                    let constant = self.case.rng.f64() + 0.5;
                    self.constant(op, constant)
                }
                5 if room > 2 && other != value => {
                    let (negated, less) = (self.unary(Op::Neg), self.expr.apply(Op::Less, [other, value]));
                    self.expr.apply(Op::Select, [less, value, negated])
                }
                6 if other != value => self.expr.apply(op, [other, value]),
                _ => {
                    let op = self.case.choose(&[Op::Neg, Op::Abs, Op::Tanh, Op::Erf, Op::Gelu, Op::Sigmoid]);
                    self.unary(op)
                }
            };
        }
    }
}
