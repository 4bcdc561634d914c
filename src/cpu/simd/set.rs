//! The choice among the instruction sets.

use super::Isa;
use crate::error::{Result, error};
use crate::settings;

#[derive(Clone, Copy)]
pub enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Baseline(pulp::Scalar128b),
}

/// Evaluates `$code` with `$isa` bound to the token of an [`InstructionSet`].
macro_rules! with_isa {
    ($set:expr, $isa:ident => $code:expr) => {
        match $set {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512($isa) => $code,
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2($isa) => $code,
            #[cfg(target_arch = "aarch64")]
            InstructionSet::Neon($isa) => $code,
            InstructionSet::Baseline($isa) => $code,
        }
    };
}
pub(crate) use with_isa;

impl InstructionSet {
    /// Those that this processor has, fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().filter(|_| is_x86_feature_detected!("f16c")).map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
            Some(Self::Baseline(pulp::Scalar128b)),
        ];
        candidates.into_iter().flatten().collect()
    }

    /// The one that `TACHY_CPU_ISA` names, or else the fastest.
    pub fn from_environment() -> Result<Self> {
        let available = Self::available();
        let Some(asked) = settings::variable("TACHY_CPU_ISA") else { return Ok(available[0]) };
        available.iter().copied().find(|set| set.name().eq_ignore_ascii_case(&asked)).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|set| set.name()).collect();
            error!(DeviceUnavailable, "TACHY_CPU_ISA is {asked:?}, but this processor has {}", names.join(", "))
        })
    }

    /// A number below 4 that `from_number` turns back into it.
    pub fn number(self) -> usize {
        fn lanes<S: Isa>(_: S) -> usize {
            if S::FUSED_MULTIPLY_ADD { S::F32_LANES.ilog2() as usize - 1 } else { 0 }
        }
        with_isa!(self, isa => lanes(isa))
    }

    /// # Safety
    /// `number` came from a set that this processor has.
    #[inline(always)]
    pub unsafe fn from_number(number: usize) -> Self {
        match number {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: promised by the caller.
            3 => Self::Avx512(unsafe { pulp::x86::V4::new_unchecked() }),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            2 => Self::Avx2(unsafe { pulp::x86::V3::new_unchecked() }),
            #[cfg(target_arch = "aarch64")]
            // SAFETY: as above.
            1 => Self::Neon(unsafe { pulp::aarch64::Neon::new_unchecked() }),
            _ => Self::Baseline(pulp::Scalar128b),
        }
    }

    pub fn name(self) -> &'static str {
        fn name<S: Isa>(_: S) -> &'static str {
            S::NAME
        }
        with_isa!(self, isa => name(isa))
    }
}
