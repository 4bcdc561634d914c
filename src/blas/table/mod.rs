//! One row for each routine. The C exports and their documentation, the checks on sizes, the logs and their replay all
//! derive from it. Build scripts include this module and `schema`, so they use nothing else of the crate.

use super::schema::Access::{Read, Update};
use super::schema::Class::Scalar;
use super::schema::Size::N;
use super::schema::{Data, Kind, Precision, Routine, Type, scalar, vector};

/// The four usual precisions, then any others.
macro_rules! sdcz {
    ($name:literal $(, $other:expr)*) => {
        &[
            precision(concat!("s", $name), F32),
            precision(concat!("d", $name), F64),
            precision(concat!("c", $name), C32),
            precision(concat!("z", $name), C64),
            $($other),*
        ]
    };
}

mod general;
mod shaped;

pub const ROUTINES: &[Routine] = &{
    let (general, shaped) = (general::ROUTINES, shaped::ROUTINES);
    let (mut all, mut row) = ([general[0]; general::ROUTINES.len() + shaped::ROUTINES.len()], 0);
    while row < all.len() {
        all[row] = if row < general.len() { general[row] } else { shaped[row - general.len()] };
        row += 1;
    }
    all
};

const fn precision(name: &'static str, element: Type) -> Precision {
    mixed(name, element, element)
}

const fn mixed(name: &'static str, element: Type, scalar: Type) -> Precision {
    Precision { name, types: Some([element, scalar]) }
}

const ALPHA: Data = scalar("alpha", Scalar);
const BETA: Data = scalar("beta", Scalar);
const X: Data = vector("x", N, Read);
const Y: Data = vector("y", N, Read);
const X_UPDATED: Data = vector("x", N, Update);
const Y_UPDATED: Data = vector("y", N, Update);

const fn row(name: &'static str, kind: Kind, flops: [u8; 2], data: &'static [Data]) -> Routine {
    Routine {
        name,
        kind,
        summary: "",
        sizes: &[N],
        choices: &[],
        data,
        precisions: &[],
        stated_types: &[],
        flops,
        units: None,
    }
}
