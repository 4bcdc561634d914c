//! Removes the noise from path-traced images, with the networks of Intel's Open Image Denoise.
//!
//! The filter is one ordinary [`Program`], from the caller's pixels to the caller's pixels.
//!
//! ```no_run
//! use tachy::denoise::{Denoiser, Format, Options, Source, Target};
//! use tachy::{DType, Handle, HandleOptions};
//!
//! let handle = Handle::new(&HandleOptions::default())?;
//! let rgb = Some(Format::packed(DType::F32, 3));
//! let options = Options { width: 1280, height: 720, color: rgb, albedo: rgb, ..Options::default() };
//! let mut denoiser = Denoiser::load(&handle, "oidn-weights", &options)?;
//! let (mut color, albedo) = (vec![0.0f32; 1280 * 720 * 3], vec![0.5f32; 1280 * 720 * 3]);
//! denoiser.run(&[Source::InOutput, Source::host(&albedo)], Target::host(&mut color), None)?;
//! # Ok::<(), tachy::Error>(())
//! ```

mod archive;
mod curves;
mod exposure;
mod filter;
mod graph;
mod network;
mod options;
mod run;
mod tiles;

use std::path::Path;

pub use self::archive::find_archive;
use self::network::Network;
pub use self::options::{Format, MAX_SIDE, Mode, Options, Quality};
use self::options::{NAMES, Task};
pub use self::run::{Progress, Source, Target};
use self::tiles::Tiling;
use crate::error::{Result, error};
use crate::executor::{Executor, ExecutorOptions, Program};
use crate::handle::{DeviceBuffer, Handle, Precision};
use crate::weights::Weights;

/// No device may refuse an allocation of this size for its size alone.
const DEFAULT_MEMORY_CAP: usize = 1 << 30;
/// Matrix units are fed fastest in vectors of this many channels. OIDN's layers have multiples of it, but not the
/// images.
const MATRIX_CHANNELS: usize = 8;

/// A filter for images of one size and format, on one device.
pub struct Denoiser {
    task: Task,
    executor: Executor,
    tiling: Tiling,
    working_bytes: usize,
    /// For each image, where it goes if the device cannot use it where it lies.
    copies: [Option<DeviceBuffer>; 4],
    handle: Handle,
}

impl Denoiser {
    /// Takes its weights from an archive, or from the right one in a folder of them. See [`find_archive`].
    pub fn load(handle: &Handle, path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = find_archive(path.as_ref(), options)?;
        Self::new(handle, &Weights::load(&path)?, options).map_err(|error| error.context(format_args!("{path:?}")))
    }

    /// Builds the program, in as few tiles as fit the memory. It needs `weights` no longer.
    pub fn new(handle: &Handle, weights: &Weights, options: &Options) -> Result<Self> {
        let (task, cap) = (Task::new(options)?, options.max_memory_bytes.unwrap_or(DEFAULT_MEMORY_CAP));
        let precision = options.precision.unwrap_or(Precision::F16);
        // The handle's names are those of the caller's models.
        let loading = handle.clone().with_precision(precision).with_keep_f32("");
        let mut network = network_for(&task, weights)?;
        if precision == Precision::F16 && handle.backend.has_matrix_units() {
            let channels = 3 * task.inputs().count();
            network.zeros = channels.next_multiple_of(MATRIX_CHANNELS) - channels;
        }
        let (tiling, executor, working_bytes) = Tiling::search(task.size, network.margin, cap, |tiling| {
            let program = filter::build(&task, &network, tiling)?.build(&loading)?;
            let executor = Executor::new(handle, &program, &ExecutorOptions::default())?;
            let bytes = executor.memory_needs(&run::shapes(&task))?.scratch_bytes;
            Ok((executor, bytes))
        })?;
        Ok(Self { task, executor, tiling, working_bytes, copies: Default::default(), handle: handle.clone() })
    }

    /// The filter, for any executor on this kind of device. The images must be packed.
    ///
    /// Its inputs are those of `color`, `albedo` and `normal` that there are, and its output is `output`. Each is
    /// `[height, width, channels]`.
    pub fn program(&self) -> Result<&Program> {
        require_packed(&self.task).map(|()| self.executor.program())
    }

    /// The rows and columns of tiles.
    pub fn tiles(&self) -> [usize; 2] {
        self.tiling.counts()
    }

    /// The memory on the device that the cap counts: all but the weights, the images and copies of them.
    pub fn working_bytes(&self) -> usize {
        self.working_bytes
    }
}

/// The filter as an ONNX file, in one tile. The images must be packed.
pub fn to_onnx(weights: &Weights, options: &Options) -> Result<Vec<u8>> {
    let task = Task::new(options)?;
    require_packed(&task)?;
    filter::build(&task, &network_for(&task, weights)?, Tiling::whole(task.size))?.to_onnx()
}

fn network_for<'a>(task: &Task, weights: &'a Weights) -> Result<Network<'a>> {
    Network::new(weights, &Vec::from_iter(task.inputs().map(|(name, _)| name)))
}

/// A tensor has no gaps, so a program could not promise to leave them alone.
fn require_packed(task: &Task) -> Result<()> {
    match NAMES.iter().zip(&task.images).find(|(_, view)| view.as_ref().is_some_and(|view| !view.is_dense())) {
        Some((name, _)) => Err(error!(InvalidValue, "{name} has a stride, but a program's images must be packed")),
        None => Ok(()),
    }
}
