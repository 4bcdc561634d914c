//! The routines on vectors and general matrices.

use super::{ALPHA, BETA, X, X_UPDATED, Y, Y_UPDATED, mixed, precision, row};
use crate::blas::schema::Access::{Read, Update, Write};
use crate::blas::schema::Choice::{TransA, TransB};
use crate::blas::schema::Class::{Compute, Element, Index, Real, Scalar, Stated};
use crate::blas::schema::Size::{K, M, N};
use crate::blas::schema::Type::{BF16, C32, C64, F16, F32, F64, I8, I32};
use crate::blas::schema::{Data, Kind, Precision, Routine, Type, cells, matrix, result, scalar, vector};

const fn extended(name: &'static str) -> [Precision; 1] {
    [Precision { name, types: None }]
}

const GER: &[Data] = &[ALPHA, vector("x", M, Read), Y, matrix("A", [M, N], Update)];
const DOT_EX: &[Data] = &[X.stated(), Y.stated(), result(Stated)];

/// Every argument has the same type, and half precision is computed in f16 or f32.
macro_rules! uniform {
    ($($type:ident)+; $($other:expr),*) => { &[$(&[$type; 4],)+ $(&$other),*] };
}

const DOT_TYPES: &[&[Type]] =
    uniform!(F16 F32 F64 C32 C64; [F16, F16, F16, F32], [BF16, BF16, BF16, F32], [F32, F32, F64, F64]);

pub const ROUTINES: &[Routine] = &[
    Routine {
        summary: "Sums `|re| + |im|` over `x`.",
        precisions: &[
            precision("sasum", F32),
            precision("dasum", F64),
            precision("scasum", C32),
            precision("dzasum", C64),
        ],
        ..row("asum", Kind::Asum, [2, 4], &[X, result(Real)])
    },
    Routine {
        summary: "Gives the Euclidean norm of `x`, without needless overflow or underflow.",
        precisions: &[
            precision("snrm2", F32),
            precision("dnrm2", F64),
            precision("scnrm2", C32),
            precision("dznrm2", C64),
        ],
        ..row("nrm2", Kind::Nrm2, [2, 8], &[X, result(Real)])
    },
    Routine {
        summary: "Gives the position, from 1, of the first NaN in `x`, or else of the first largest `|re| + |im|`.",
        precisions: &[
            precision("isamax", F32),
            precision("idamax", F64),
            precision("icamax", C32),
            precision("izamax", C64),
        ],
        ..row("iamax", Kind::Iamax, [1, 2], &[X, result(Index)])
    },
    Routine {
        summary: "Gives the position, from 1, of the first NaN in `x`, or else of the first smallest `|re| + |im|`.",
        precisions: &[
            precision("isamin", F32),
            precision("idamin", F64),
            precision("icamin", C32),
            precision("izamin", C64),
        ],
        ..row("iamin", Kind::Iamin, [1, 2], &[X, result(Index)])
    },
    Routine {
        summary: "Sums `x[i] * y[i]`.",
        precisions: &[
            precision("sdot", F32),
            precision("ddot", F64),
            precision("cdotu", C32),
            precision("zdotu", C64),
            precision("hdot", F16),
            precision("bfdot", BF16),
        ],
        ..row("dot", Kind::Dot { conjugate: false }, [2, 8], &[X, Y, result(Element)])
    },
    Routine {
        summary: "Sums `x[i] * y[i]` in f64.",
        precisions: &[mixed("dsdot", F32, F64)],
        ..row("dsdot", Kind::Dot { conjugate: false }, [2, 8], &[X, Y, result(Scalar)])
    },
    Routine {
        summary: "Sums `conj(x[i]) * y[i]`.",
        precisions: &[precision("cdotc", C32), precision("zdotc", C64)],
        ..row("dotc", Kind::Dot { conjugate: true }, [2, 9], &[X, Y, result(Element)])
    },
    Routine {
        summary: "`y = alpha * x + y`.",
        precisions: sdcz!("axpy", precision("haxpy", F16)),
        ..row("axpy", Kind::Axpy, [2, 8], &[ALPHA, X, Y_UPDATED])
    },
    Routine {
        summary: "`y = x`.",
        precisions: sdcz!("copy"),
        ..row("copy", Kind::Copy, [0, 0], &[X, vector("y", N, Write)])
    },
    Routine {
        summary: "`x = alpha * x`. Zero times NaN is NaN.",
        precisions: sdcz!("scal", mixed("csscal", C32, F32), mixed("zdscal", C64, F64)),
        ..row("scal", Kind::Scal, [1, 6], &[ALPHA, X_UPDATED])
    },
    Routine {
        summary: "Exchanges `x` and `y`.",
        precisions: sdcz!("swap"),
        ..row("swap", Kind::Swap, [0, 0], &[X_UPDATED, Y_UPDATED])
    },
    Routine {
        summary: "Applies a Givens rotation: `x, y = c * x + s * y, c * y - conj(s) * x`.",
        precisions: sdcz!("rot", mixed("csrot", C32, F32), mixed("zdrot", C64, F64)),
        ..row("rot", Kind::Rot, [6, 20], &[X_UPDATED, Y_UPDATED, scalar("c", Real), scalar("s", Scalar)])
    },
    Routine {
        summary: "Finds the Givens rotation `c, s` that zeroes `b`. `a` becomes r, and a real `b` becomes z.",
        precisions: sdcz!("rotg"),
        sizes: &[],
        ..row(
            "rotg",
            Kind::Rotg,
            [0, 0],
            &[cells("a", 1, Update), cells("b", 1, Update), cells("c", 1, Write).real(), cells("s", 1, Write)],
        )
    },
    Routine {
        summary: "Applies the modified Givens rotation `param`, which is `flag, h11, h21, h12, h22`.",
        precisions: &[precision("srotm", F32), precision("drotm", F64)],
        ..row("rotm", Kind::Rotm, [6, 0], &[X_UPDATED, Y_UPDATED, cells("param", 5, Read)])
    },
    Routine {
        summary: "Finds the modified Givens rotation that zeroes the second of `sqrt(d1) * x1, sqrt(d2) * y1`.",
        precisions: &[precision("srotmg", F32), precision("drotmg", F64)],
        sizes: &[],
        ..row(
            "rotmg",
            Kind::Rotmg,
            [0, 0],
            &[
                cells("d1", 1, Update),
                cells("d2", 1, Update),
                cells("x1", 1, Update),
                cells("y1", 1, Read),
                cells("param", 5, Update),
            ],
        )
    },
    Routine {
        summary: "`y = alpha * op(A) * x + beta * y`, with `A` `m` by `n`.",
        precisions: sdcz!("gemv"),
        sizes: &[M, N],
        choices: &[TransA],
        ..row(
            "gemv",
            Kind::Gemv,
            [2, 8],
            &[ALPHA, matrix("A", [M, N], Read), X.if_transposed(M), BETA, vector("y", M, Update).if_transposed(N)],
        )
    },
    Routine {
        summary: "`A = alpha * x * transpose(y) + A`, with `A` `m` by `n`.",
        precisions: &[precision("sger", F32), precision("dger", F64)],
        sizes: &[M, N],
        ..row("ger", Kind::Ger { conjugate: false }, [2, 8], GER)
    },
    Routine {
        summary: "`A = alpha * x * transpose(y) + A`, with `A` `m` by `n`.",
        precisions: &[precision("cgeru", C32), precision("zgeru", C64)],
        sizes: &[M, N],
        ..row("geru", Kind::Ger { conjugate: false }, [2, 8], GER)
    },
    Routine {
        summary: "`A = alpha * x * conj(transpose(y)) + A`, with `A` `m` by `n`.",
        precisions: &[precision("cgerc", C32), precision("zgerc", C64)],
        sizes: &[M, N],
        ..row("gerc", Kind::Ger { conjugate: true }, [2, 8], GER)
    },
    Routine {
        summary: "`C = alpha * op(A) * op(B) + beta * C`, with `op(A)` `m` by `k` and `op(B)` `k` by `n`.",
        precisions: sdcz!("gemm", precision("hgemm", F16)),
        sizes: &[M, N, K],
        choices: &[TransA, TransB],
        ..row(
            "gemm",
            Kind::Gemm,
            [2, 8],
            &[
                ALPHA,
                matrix("A", [M, K], Read).transposed_by(TransA),
                matrix("B", [K, N], Read).transposed_by(TransB),
                BETA,
                matrix("C", [M, N], Update),
            ],
        )
    },
    Routine {
        summary: "`C = alpha * op(A) + beta * op(B)`, with `C` `m` by `n`. `C` may be `A` or `B`, if not transposed.",
        precisions: sdcz!("geam"),
        sizes: &[M, N],
        choices: &[TransA, TransB],
        ..row(
            "geam",
            Kind::Geam,
            [3, 14],
            &[
                ALPHA,
                matrix("A", [M, N], Read).transposed_by(TransA),
                BETA,
                matrix("B", [M, N], Read).transposed_by(TransB),
                matrix("C", [M, N], Write),
            ],
        )
    },
    Routine {
        summary: "`d = alpha * op(a) * op(b) + beta * c` in stated types. The scalars have `compute_type`; `d` may be `c`.",
        precisions: &extended("gemm"),
        sizes: &[M, N, K],
        choices: &[TransA, TransB],
        stated_types: &[
            &[F16; 5],
            &[F32; 5],
            &[F64; 5],
            &[C32; 5],
            &[C64; 5],
            &[F16, F16, F16, F16, F32],
            &[F16, F16, F32, F32, F32],
            &[BF16, BF16, BF16, BF16, F32],
            &[BF16, BF16, F32, F32, F32],
            &[I8, I8, I32, I32, I32],
        ],
        ..row(
            "gemm_ex",
            Kind::Gemm,
            [2, 8],
            &[
                scalar("alpha", Compute),
                matrix("a", [M, K], Read).transposed_by(TransA).stated(),
                matrix("b", [K, N], Read).transposed_by(TransB).stated(),
                scalar("beta", Compute),
                matrix("c", [M, N], Read).stated(),
                matrix("d", [M, N], Write).stated(),
            ],
        )
    },
    Routine {
        summary: "Sums `x[i] * y[i]` in stated types.",
        precisions: &extended("dot"),
        stated_types: DOT_TYPES,
        ..row("dot_ex", Kind::Dot { conjugate: false }, [2, 8], DOT_EX)
    },
    Routine {
        summary: "Sums `conj(x[i]) * y[i]` in stated types.",
        precisions: &extended("dotc"),
        stated_types: DOT_TYPES,
        ..row("dotc_ex", Kind::Dot { conjugate: true }, [2, 9], DOT_EX)
    },
    Routine {
        summary: "Gives the Euclidean norm of `x` in stated types.",
        precisions: &extended("nrm2"),
        stated_types: &[&[F16, F16, F32], &[BF16, BF16, F32], &[F32; 3], &[F64; 3], &[C32, F32, F32], &[C64, F64, F64]],
        ..row("nrm2_ex", Kind::Nrm2, [2, 8], &[X.stated(), result(Stated)])
    },
    Routine {
        summary: "`y = alpha * x + y` in stated types.",
        precisions: &extended("axpy"),
        stated_types: uniform!(
            F16 F32 F64 C32 C64;
            [F16, F16, F16, F32], [F32, F16, F16, F32], [BF16, BF16, BF16, F32], [F32, BF16, BF16, F32]
        ),
        ..row("axpy_ex", Kind::Axpy, [2, 8], &[ALPHA.stated(), X.stated(), Y_UPDATED.stated()])
    },
    Routine {
        summary: "`x = alpha * x` in stated types.",
        precisions: &extended("scal"),
        stated_types: &[
            &[F16; 3],
            &[F32; 3],
            &[F64; 3],
            &[C32; 3],
            &[C64; 3],
            &[F16, F16, F32],
            &[F32, F16, F32],
            &[BF16, BF16, F32],
            &[F32, BF16, F32],
            &[F32, C32, C32],
            &[F64, C64, C64],
        ],
        ..row("scal_ex", Kind::Scal, [1, 6], &[ALPHA.stated(), X_UPDATED.stated()])
    },
];
