//! The sizes of one core's caches, which blocks follow. No result depends on them.

use once_cell::sync::Lazy;

#[derive(Clone, Copy)]
pub struct Caches {
    pub l1_bytes: usize,
    pub l2_bytes: usize,
}

/// For a processor that does not tell. Few have less.
const USUAL: Caches = Caches { l1_bytes: 32 << 10, l2_bytes: 512 << 10 };

#[cfg(test)]
thread_local! {
    pub static PRETENDED: std::cell::Cell<Option<Caches>> = const { std::cell::Cell::new(None) };
}

pub fn caches() -> Caches {
    static FOUND: Lazy<Caches> = Lazy::new(|| Caches {
        l1_bytes: data_bytes(1).unwrap_or(USUAL.l1_bytes).clamp(16 << 10, 128 << 10),
        l2_bytes: data_bytes(2).unwrap_or(USUAL.l2_bytes).clamp(256 << 10, 2 << 20),
    });
    #[cfg(test)]
    if let Some(pretended) = PRETENDED.get() {
        return pretended;
    }
    *FOUND
}

#[cfg(target_arch = "x86_64")]
fn data_bytes(level: u8) -> Option<usize> {
    let mut all = raw_cpuid::CpuId::new().get_cache_parameters()?.take(8);
    let cache = all.find(|cache| cache.level() == level && cache.cache_type() != raw_cpuid::CacheType::Instruction)?;
    Some(cache.associativity() * cache.physical_line_partitions() * cache.coherency_line_size() * cache.sets())
}

#[cfg(not(target_arch = "x86_64"))]
fn data_bytes(_: u8) -> Option<usize> {
    None
}
