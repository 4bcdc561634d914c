//! Scan.

use super::Lowering;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::scan::Scan;

impl Lowering<'_> {
    pub(super) fn scan(&mut self, _: &Kernel, _: &Scan) -> Result<()> {
        todo!()
    }
}
