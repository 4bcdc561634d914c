//! The floating-point control register. Engines flush to zero or unmask exceptions; our results must not notice.

/// Sets IEEE's default mode until it is dropped. Threads started meanwhile keep that mode.
pub struct DefaultFloatMode(register::Bits);

impl DefaultFloatMode {
    #[inline(always)]
    pub fn is_in_force() -> bool {
        let callers = register::read();
        register::default_from(callers) == callers
    }

    #[inline(always)]
    pub fn enter() -> Option<Self> {
        let callers = register::read();
        (register::default_from(callers) != callers).then(|| {
            register::write(register::default_from(callers));
            Self(callers)
        })
    }
}

impl Drop for DefaultFloatMode {
    #[inline(always)]
    fn drop(&mut self) {
        register::write(self.0);
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub type Bits = u32;

    /// Exceptions masked and rounding to nearest. The low bits are flags, which are slow to change.
    #[inline(always)]
    pub fn default_from(callers: Bits) -> Bits {
        0x1f80 | (callers & 0x3f)
    }

    #[inline(always)]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: it stores four bytes in `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: it sets the mode that Rust assumes, or gives the caller its own back.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Bits = u64;

    #[inline(always)]
    pub fn default_from(_callers: Bits) -> Bits {
        0
    }

    #[inline(always)]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: it sets the mode that Rust assumes, or gives the caller its own back.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}
