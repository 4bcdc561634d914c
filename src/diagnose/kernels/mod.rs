//! One seeded list of kernel cases that serves every back end: compared with the reference, and timed.

mod case;
mod cases;
pub(super) mod oracle;
mod problem;
pub(super) mod shapes;
#[cfg(test)]
mod tests;
pub(super) mod timing;
mod trial;

use std::collections::BTreeMap;
use std::fmt;

pub use timing::KernelTiming;
pub(crate) use timing::time;
use trial::Verdict;

use crate::error::{Result, Status};
use crate::kernel::{Backend, View};

/// How a device's kernels compared with the reference.
#[derive(Clone, Debug, Default)]
pub struct KernelReport {
    /// The number of cases that agreed.
    pub passed: usize,
    /// The cases that the device refused.
    pub skipped: Vec<SkippedCase>,
    /// The cases that went wrong.
    pub failed: Vec<FailedCase>,
}

/// A case that needs something the device lacks.
#[derive(Clone, Debug)]
pub struct SkippedCase {
    /// Its family, then what sets it apart. As a filter, it selects the case again.
    pub name: String,
    /// What the device said.
    pub reason: String,
}

/// A case that gave a wrong value, wrote where it must not, or ended in an error.
#[derive(Clone, Debug)]
pub struct FailedCase {
    /// Its family, then what sets it apart. As a filter, it selects the case again.
    pub name: String,
    /// The kernel at fault and its views; the case's last kernel if the fault points at none.
    pub kernel: String,
    /// How the device chose to compute that kernel; empty if it did not get that far.
    pub strategy: String,
    /// What went wrong. For wrong values: the worst element, what was expected there and what was found.
    pub fault: String,
}

/// Each skip and failure, then a line `N passed, N failed, N skipped`.
impl fmt::Display for KernelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for SkippedCase { name, reason } in &self.skipped {
            writeln!(f, "skipped {name}: {reason}")?;
        }
        for FailedCase { name, kernel, strategy, fault } in &self.failed {
            writeln!(f, "FAILED {name}: {fault}\n  kernel: {kernel}\n  strategy: {strategy}")?;
        }
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed.len(), self.skipped.len())
    }
}

/// Of the cases whose names contain `filter`, runs each family's first and one in `every` of the others. A case's data
/// depend only on its name and `seed`.
///
/// Names start with a family, such as map, gemm, conv, attention or linear.
/// Only the loss of the device is an error; any other fault fails its case.
pub(crate) fn check(backend: &dyn Backend, filter: &str, every: usize, seed: u64) -> Result<KernelReport> {
    let mut report = KernelReport::default();
    let mut seen = BTreeMap::<String, usize>::new();
    for recipe in cases::all().into_iter().filter(|recipe| recipe.name.contains(filter)) {
        let place = seen.entry(recipe.name.split(' ').take(1).collect()).or_default();
        *place += 1;
        if *place > 1 && *place % every != seed as usize % every {
            continue;
        }
        let case = recipe.build(seed);
        match trial::run(backend, &case) {
            Verdict::Passed => report.passed += 1,
            Verdict::Skipped(reason) => report.skipped.push(SkippedCase { name: recipe.name, reason }),
            Verdict::Failed { error, .. } if error.status() == Status::DeviceLost => {
                return Err(error.context(recipe.name));
            }
            Verdict::Failed { error, step, strategy } => {
                let (kernel, fault) = (case.describe(step), error.to_string());
                report.failed.push(FailedCase { name: recipe.name, kernel, strategy, fault });
            }
        }
    }
    Ok(report)
}

/// Of the element of `view` that comes `index`th in row-major order.
pub(super) fn coordinates(view: &View, index: usize) -> Vec<usize> {
    let along = |axis: usize| index / view.dims[axis + 1..].iter().product::<usize>() % view.dims[axis];
    (0..view.rank()).map(along).collect()
}

/// Checks one family, as each back end's tests do.
#[cfg(test)]
pub(crate) fn assert_conforms(backend: &dyn Backend, family: &str) {
    let report = check(backend, family, 1, 1).unwrap();
    println!("{family} on {}:\n{report}", backend.info().driver);
    assert!(report.failed.is_empty(), "{} {family} cases failed", report.failed.len());
    assert!(report.passed > 0, "no {family} case ran");
}
