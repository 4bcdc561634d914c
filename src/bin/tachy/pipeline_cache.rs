//! Keeps each Vulkan device's compiled pipelines on disk from one command to the next.
//!
//! It only saves time, so a file that is missing, stale, damaged or cannot be written is no error.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use etcetera::BaseStrategy;
use tachy::{DeviceKind, Handle};

use crate::files::output;

/// A cache only grows, so a larger one is dropped, and starts again with what is still in use.
const MOST_BYTES: usize = 64 << 20;

/// A handle on each device, its file, and the size of its cache once that was read.
static OPENED: Mutex<Vec<(Handle, PathBuf, usize)>> = Mutex::new(Vec::new());

fn folder() -> Option<PathBuf> {
    match std::env::var_os("TACHY_CACHE_DIR") {
        Some(chosen) => (!chosen.is_empty()).then(|| chosen.into()),
        None => Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("tachy")),
    }
}

pub fn load(handle: &Handle) {
    let (Some(folder), Ok(mut opened)) = (folder(), OPENED.lock()) else { return };
    let (device, mut hasher) = (handle.device(), DefaultHasher::new());
    (&device.name, &device.driver).hash(&mut hasher);
    let path = folder.join(format!("pipelines-{:016x}", hasher.finish()));
    if device.kind != DeviceKind::Cpu && opened.iter().all(|(_, known, _)| *known != path) {
        let saved = std::fs::read(&path).ok().filter(|saved| handle.load_pipeline_cache(saved).is_ok());
        opened.push((handle.clone(), path, saved.map_or(0, |saved| saved.len())));
    }
}

/// Writes the caches that have changed, and lets go of their devices.
pub fn save_all() {
    for (handle, path, loaded_bytes) in OPENED.lock().map(|mut opened| std::mem::take(&mut *opened)).unwrap_or_default()
    {
        match handle.save_pipeline_cache() {
            Ok(cache) if cache.len() > MOST_BYTES => drop(std::fs::remove_file(&path)),
            Ok(cache) if cache.len() != loaded_bytes => {
                path.parent().map(std::fs::create_dir_all);
                drop(output::replace(&path, |file| Ok(file.write_all(&cache)?)));
            }
            _ => {}
        }
    }
}
