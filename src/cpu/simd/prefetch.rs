//! Asking for cache lines ahead of their use. The addresses need not be valid.

macro_rules! prefetches {
    ($($(#[$doc:meta])* $name:ident $x86:ident $arm:literal)+) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(address: *const u8) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: a prefetch never faults.
            unsafe {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::$x86 }>(address.cast());
            }
            #[cfg(target_arch = "aarch64")]
            // SAFETY: as above.
            unsafe {
                std::arch::asm!($arm, in(reg) address, options(nostack, readonly, preserves_flags));
            }
        }
    )+};
}

prefetches! {
    /// Into the L2 cache.
    prefetch _MM_HINT_T1 "prfm pldl2keep, [{}]"
    /// Into the L1 cache.
    prefetch_near _MM_HINT_T0 "prfm pldl1keep, [{}]"
}
