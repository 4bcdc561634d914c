//! `tachy tune`.

use std::fmt;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tachy::{Executor, ExecutorOptions, Program, TunedProduct, Tuner};

use crate::device::{ModelDeviceArgs, Setup};
use crate::files::output;
use crate::inputs::InputArgs;
use crate::replay;
use crate::report::{Outcome, Report, complain, printable, table};
use crate::timing::{giga_rate, milliseconds};

/// Find the fastest tiles on this GPU for the products of a model or of a BLAS log, and save them for the library
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy tune resnet18.onnx --precision f16 --device vulkan -o game.tuning
  tachy tune --replay bench.log --device vulkan -o game.tuning
  TACHY_TUNING=game.tuning tachy bench resnet18.onnx --precision f16 --device vulkan

With neither a model nor a log it takes the shapes of `tachy kernels --time`. Each tiling is checked against the
reference, and the exit status is 1 if one is wrong.")]
pub struct Args {
    /// An ONNX file
    model: Option<PathBuf>,
    /// A bench log of BLAS calls; - is standard input
    #[arg(long, value_name = "LOG")]
    replay: Option<PathBuf>,
    /// A profile of BLAS calls; - is standard input
    #[arg(long, value_name = "PROFILE", conflicts_with = "replay")]
    yaml: Option<PathBuf>,
    /// The tuning file. Its other products and devices are kept
    #[arg(short, long, value_name = "FILE", default_value = "tachy.tuning")]
    output: PathBuf,
    /// Only the products whose names contain this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    device: ModelDeviceArgs,
}

#[derive(Serialize)]
pub struct Tuned {
    #[serde(flatten)]
    setup: Setup,
    file: String,
    products: Vec<Product>,
}

#[derive(Serialize)]
struct Product {
    name: String,
    flops: u64,
    /// An index into `tilings`.
    chosen: Option<usize>,
    tilings: Vec<Tiling>,
}

#[derive(Serialize)]
struct Tiling {
    name: String,
    /// None if it is wrong.
    median_ms: Option<f64>,
}

impl From<TunedProduct> for Product {
    fn from(TunedProduct { name, flops, tilings, chosen }: TunedProduct) -> Self {
        let tiling = |(name, time): (_, Option<_>)| Tiling { name, median_ms: time.map(milliseconds) };
        Self { name, flops, chosen, tilings: tilings.into_iter().map(tiling).collect() }
    }
}

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read?).filter(|bytes| !bytes.is_empty())),
    }
}

impl Args {
    pub fn execute(&self) -> Result<Tuned> {
        let handle = self.device.open()?;
        let mut tuner =
            Tuner::new(&handle).context("only a Vulkan device is tuned; choose one with --device vulkan")?;
        // Nothing but a tuning file is ever replaced, and another kind of file is refused before the work is done.
        let save = |tuner: &Tuner, tuned: &[TunedProduct]| {
            let text = read_if_there(&self.output).and_then(|earlier| Ok(tuner.file(earlier.as_deref(), tuned)?));
            let text = text.with_context(|| format!("{:?}", self.output))?;
            if tuned.is_empty() {
                Ok(())
            } else {
                output::replace(&self.output, |file| Ok(file.write_all(text.as_bytes())?))
            }
        };
        save(&tuner, &[])?;
        output::check(&self.output, &[], &[])?;
        if let Some(path) = &self.model {
            let program = Program::load(&handle, path)?;
            let inputs = self.inputs.read(program.inputs())?.generate_missing()?;
            let executor = Executor::new(&handle, &program, &ExecutorOptions::default())?;
            inputs.advise(tuner.add_model(&executor, &inputs.list()))?;
            inputs.warn_of_assumption();
        }
        if let Some(path) = self.replay.as_ref().or(self.yaml.as_ref()) {
            replay::calls(path, self.yaml.is_some())?.iter().try_for_each(|call| tuner.add_call(call))?;
        } else if self.model.is_none() {
            tuner.add_usual_shapes()?;
        }
        let names = Vec::from_iter(tuner.products().filter(|name| name.contains(&self.filter)));
        ensure!(
            !names.is_empty(),
            "there is no product with a choice of tiles; in a log only large real ones have that"
        );
        let mut products = Vec::new();
        for (number, name) in (1..).zip(&names) {
            complain(&format!("{number}/{}", names.len()), name);
            let tuned = [tuner.tune(name)?];
            // After each one, so that a run which is cut short keeps what it has found.
            save(&tuner, &tuned)?;
            products.extend(tuned.map(Product::from));
        }
        Ok(Tuned { setup: (&handle).into(), file: self.output.display().to_string(), products })
    }
}

impl Tuned {
    fn wrong(&self) -> impl Iterator<Item = (&Product, &Tiling)> {
        let all = self.products.iter().flat_map(|product| product.tilings.iter().map(move |tiling| (product, tiling)));
        all.filter(|(_, tiling)| tiling.median_ms.is_none())
    }
}

impl Report for Tuned {
    fn outcome(&self) -> Outcome {
        if self.wrong().next().is_some() { Outcome::Difference } else { Outcome::Fine }
    }
}

impl fmt::Display for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = |Product { name, flops, chosen, tilings }: &Product| {
            let (usual, best) = (&tilings[0], &tilings[chosen.unwrap_or(0)]);
            let [usual_ms, best_ms] =
                [usual, best].map(|it| it.median_ms.map_or("wrong".into(), |ms| format!("{ms:.3}")));
            let rate = best.median_ms.map_or(String::new(), |ms| format!("{:.1}", giga_rate(*flops as f64, ms)));
            [name.clone(), usual.name.clone(), usual_ms, best.name.clone(), best_ms, rate]
        };
        table(f, ["product", "usual", ">ms", "chosen", ">ms", ">GFLOP/s"], self.products.iter().map(row))?;
        let tried: usize = self.products.iter().map(|product| product.tilings.len()).sum();
        writeln!(f, "\ndevice   {}\ntilings  {tried} tried, {} wrong", self.setup, self.wrong().count())?;
        writeln!(f, "saved    {}", printable(&self.file))?;
        self.wrong().try_for_each(|(product, tiling)| writeln!(f, "WRONG: {} with {}", product.name, tiling.name))
    }
}
