//! The routines on symmetric, Hermitian, triangular, banded, packed and diagonal matrices.

use super::{ALPHA, BETA, X, X_UPDATED, Y, Y_UPDATED, precision, row};
use crate::blas::schema::Access::{Read, Update, Write};
use crate::blas::schema::Choice::{Diag, Side, TransA, TransB, Uplo};
use crate::blas::schema::Shape::{Band, Hermitian, Symmetric, Triangular};
use crate::blas::schema::Size::{Diagonals, HalfBand, K, Kl, Ku, M, N, Order, Triangle};
use crate::blas::schema::Type::{C32, C64, F32, F64};
use crate::blas::schema::{Access, Data, Kind, Layout, Precision, Routine, Shape, matrix, vector};

macro_rules! sd {
    ($name:literal) => {
        &[precision(concat!("s", $name), F32), precision(concat!("d", $name), F64)]
    };
}

macro_rules! cz {
    ($name:literal) => {
        &[precision(concat!("c", $name), C32), precision(concat!("z", $name), C64)]
    };
}

/// A family's `row`, with a routine's name, precisions, pointer arguments and summary.
macro_rules! of {
    ($row:expr, $precisions:ident $name:literal, [$($data:expr),+], $summary:literal) => {
        named($row, $name, $precisions!($name), &[$($data),+], $summary)
    };
}

const fn named(
    family: Routine,
    name: &'static str,
    precisions: &'static [Precision],
    data: &'static [Data],
    summary: &'static str,
) -> Routine {
    Routine { name, precisions, data, summary, ..family }
}

const fn full(shape: Shape, access: Access) -> Data {
    matrix("A", [N, N], access).shaped(shape)
}

const fn banded(shape: Shape) -> Data {
    matrix("A", [HalfBand, N], Read).shaped(shape)
}

const fn packed(shape: Shape, access: Access) -> Data {
    Data { layout: Layout::Packed, ..matrix("A", [Triangle; 2], access).shaped(shape) }
}

const fn on_side(shape: Shape) -> Data {
    matrix("A", [Order, Order], Read).shaped(shape)
}

const fn triangle(shape: Shape) -> Data {
    matrix("C", [N, N], Update).shaped(shape)
}

const A_TALL: Data = matrix("A", [N, K], Read).transposed_by(TransA);
const B_TALL: Data = matrix("B", [N, K], Read).transposed_by(TransA);
const B: Data = matrix("B", [M, N], Read);
const C: Data = matrix("C", [M, N], Update);
const C_WRITTEN: Data = matrix("C", [M, N], Write);

const GBMV: Routine = Routine {
    choices: &[TransA],
    sizes: &[M, N, Kl, Ku],
    units: Some(&[N, Diagonals]),
    ..row("", Kind::Gbmv, [2, 8], &[])
};
const SYMV: Routine = Routine { choices: &[Uplo], units: Some(&[N, N]), ..row("", Kind::Symv, [2, 8], &[]) };
const SBMV: Routine = Routine { sizes: &[N, K], units: Some(&[N, HalfBand]), flops: [4, 16], ..SYMV };
const TRMV: Routine =
    Routine { kind: Kind::Trmv { solves: false }, choices: &[Uplo, TransA, Diag], flops: [1, 4], ..SYMV };
const TBMV: Routine = Routine { kind: TRMV.kind, choices: TRMV.choices, flops: [2, 8], ..SBMV };
const TRSV: Routine = Routine { kind: Kind::Trmv { solves: true }, ..TRMV };
const TBSV: Routine = Routine { kind: TRSV.kind, ..TBMV };
const SYR: Routine = Routine { kind: Kind::Syr { twice: false }, flops: [1, 4], ..SYMV };
const SYR2: Routine = Routine { kind: Kind::Syr { twice: true }, ..SYMV };
const SYMM: Routine =
    Routine { choices: &[Side, Uplo], sizes: &[M, N], units: Some(&[M, N, Order]), ..row("", Kind::Symm, [2, 8], &[]) };
const TRMM: Routine =
    Routine { kind: Kind::Trmm { solves: false }, choices: &[Side, Uplo, TransA, Diag], flops: [1, 4], ..SYMM };
const TRSM: Routine = Routine { kind: Kind::Trmm { solves: true }, ..TRMM };
const SYRK: Routine = Routine {
    choices: &[Uplo, TransA],
    sizes: &[N, K],
    units: Some(&[N, N, K]),
    ..row("", Kind::Syrk { twice: false }, [1, 4], &[])
};
const SYR2K: Routine = Routine { kind: Kind::Syrk { twice: true }, flops: [2, 8], ..SYRK };
const GEMMT: Routine = Routine { kind: Kind::Gemmt, choices: &[Uplo, TransA, TransB], ..SYRK };
const TRTRI: Routine = Routine { choices: &[Uplo, Diag], units: Some(&[N, N, N]), ..row("", Kind::Trtri, [1, 4], &[]) };
const DGMM: Routine = Routine { choices: &[Side], sizes: &[M, N], ..row("", Kind::Dgmm, [1, 6], &[]) };

#[rustfmt::skip]
pub const ROUTINES: &[Routine] = &[
    of!(GBMV, sdcz "gbmv",
        [ALPHA, matrix("A", [Diagonals, N], Read).shaped(Band), X.if_transposed(M), BETA,
         vector("y", M, Update).if_transposed(N)],
        "As gemv, with `kl` diagonals of `A` below the main one and `ku` above, each stored as a row."),
    of!(SYMV, sdcz "symv", [ALPHA, full(Symmetric, Read), X, BETA, Y_UPDATED],
        "`y = alpha * A * x + beta * y`, with `A` symmetric."),
    of!(SYMV, cz "hemv", [ALPHA, full(Hermitian, Read), X, BETA, Y_UPDATED],
        "`y = alpha * A * x + beta * y`, with `A` Hermitian."),
    of!(SBMV, sd "sbmv", [ALPHA, banded(Symmetric), X, BETA, Y_UPDATED],
        "As symv, with `k` diagonals beside the main one, each stored as a row."),
    of!(SBMV, cz "hbmv", [ALPHA, banded(Hermitian), X, BETA, Y_UPDATED],
        "As hemv, with `k` diagonals beside the main one, each stored as a row."),
    of!(SYMV, sd "spmv", [ALPHA, packed(Symmetric, Read), X, BETA, Y_UPDATED], "As symv, with `A` packed."),
    of!(SYMV, cz "hpmv", [ALPHA, packed(Hermitian, Read), X, BETA, Y_UPDATED], "As hemv, with `A` packed."),
    of!(TRMV, sdcz "trmv", [full(Triangular, Read), X_UPDATED], "`x = op(A) * x`, with `A` triangular."),
    of!(TBMV, sdcz "tbmv", [banded(Triangular), X_UPDATED],
        "As trmv, with `k` diagonals beside the main one, each stored as a row."),
    of!(TRMV, sdcz "tpmv", [packed(Triangular, Read), X_UPDATED], "As trmv, with `A` packed."),
    of!(TRSV, sdcz "trsv", [full(Triangular, Read), X_UPDATED], "`x = inverse(op(A)) * x`, with `A` triangular."),
    of!(TBSV, sdcz "tbsv", [banded(Triangular), X_UPDATED],
        "As trsv, with `k` diagonals beside the main one, each stored as a row."),
    of!(TRSV, sdcz "tpsv", [packed(Triangular, Read), X_UPDATED], "As trsv, with `A` packed."),
    of!(SYR, sdcz "syr", [ALPHA, X, full(Symmetric, Update)], "`A = alpha * x * transpose(x) + A`, in one triangle."),
    of!(SYR, cz "her", [ALPHA.real(), X, full(Hermitian, Update)],
        "`A = alpha * x * conj(transpose(x)) + A`, in one triangle."),
    of!(SYR, sdcz "spr", [ALPHA, X, packed(Symmetric, Update)], "As syr, with `A` packed."),
    of!(SYR, cz "hpr", [ALPHA.real(), X, packed(Hermitian, Update)], "As her, with `A` packed."),
    of!(SYR2, sdcz "syr2", [ALPHA, X, Y, full(Symmetric, Update)],
        "Adds `alpha * x * transpose(y)` and its transpose to one triangle of `A`."),
    of!(SYR2, cz "her2", [ALPHA, X, Y, full(Hermitian, Update)],
        "Adds `alpha * x * conj(transpose(y))` and its conjugate transpose to one triangle of `A`."),
    of!(SYR2, sd "spr2", [ALPHA, X, Y, packed(Symmetric, Update)], "As syr2, with `A` packed."),
    of!(SYR2, cz "hpr2", [ALPHA, X, Y, packed(Hermitian, Update)], "As her2, with `A` packed."),
    of!(SYMM, sdcz "symm", [ALPHA, on_side(Symmetric), B, BETA, C],
        "`C = alpha * A * B + beta * C`, with `A` symmetric, and on either side of `B`."),
    of!(SYMM, cz "hemm", [ALPHA, on_side(Hermitian), B, BETA, C],
        "`C = alpha * A * B + beta * C`, with `A` Hermitian, and on either side of `B`."),
    of!(SYRK, sdcz "syrk", [ALPHA, A_TALL, BETA, triangle(Symmetric)],
        "`C = alpha * op(A) * transpose(op(A)) + beta * C` in one triangle, with `op(A)` `n` by `k`."),
    of!(SYRK, cz "herk", [ALPHA.real(), A_TALL, BETA.real(), triangle(Hermitian)],
        "`C = alpha * op(A) * conj(transpose(op(A))) + beta * C` in one triangle, with `op(A)` `n` by `k`."),
    of!(SYRK, sdcz "syrkx", [ALPHA, A_TALL, B_TALL, BETA, triangle(Symmetric)],
        "`C = alpha * op(A) * transpose(op(B)) + beta * C` in one triangle."),
    of!(SYRK, cz "herkx", [ALPHA, A_TALL, B_TALL, BETA.real(), triangle(Hermitian)],
        "`C = alpha * op(A) * conj(transpose(op(B))) + beta * C` in one triangle, with a real diagonal."),
    of!(SYR2K, sdcz "syr2k", [ALPHA, A_TALL, B_TALL, BETA, triangle(Symmetric)],
        "Adds `alpha * op(A) * transpose(op(B))` and its transpose to one triangle of `beta * C`."),
    of!(SYR2K, cz "her2k", [ALPHA, A_TALL, B_TALL, BETA.real(), triangle(Hermitian)],
        "Adds `alpha * op(A) * conj(transpose(op(B)))` and its conjugate transpose to one triangle of `beta * C`."),
    of!(GEMMT, sdcz "gemmt", [ALPHA, A_TALL, matrix("B", [K, N], Read).transposed_by(TransB), BETA, triangle(Symmetric)],
        "As gemm, in one triangle of a square `C`."),
    of!(TRMM, sdcz "trmm", [ALPHA, on_side(Triangular), B, C_WRITTEN],
        "`C = alpha * op(A) * B`, with `A` triangular, and on either side of `B`. `C` may be `B`."),
    of!(TRSM, sdcz "trsm", [ALPHA, on_side(Triangular), matrix("B", [M, N], Update)],
        "`B = alpha * inverse(op(A)) * B`, with `A` triangular, and on either side of `B`."),
    of!(TRTRI, sdcz "trtri", [full(Triangular, Read), matrix("invA", [N, N], Write)],
        "Inverts a triangular `A`. The other triangle of `invA` is cleared, and `invA` may be `A`."),
    of!(DGMM, sdcz "dgmm", [matrix("A", [M, N], Read), vector("x", Order, Read), C_WRITTEN],
        "`C = diagonal(x) * A`, with the diagonal on either side of `A`. `C` may be `A`."),
];
