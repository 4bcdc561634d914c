//! `tachy trace export`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use tachy::DType;

use super::dump::{About, Content, FilterArgs, Format};
use crate::files::{self, numpy, output, safetensors, whisper};
use crate::report::{Report, printable};

/// Write a trace's tensors in another format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy trace export gpu.trace -o tensors.npz
  tachy trace export gpu.trace --filter logits -o logits.safetensors

In .npz and .safetensors files, the second tensor named x is x#2.")]
pub struct Args {
    /// A trace, or an .npz or .safetensors file
    file: PathBuf,
    /// A name that ends in .npz, .safetensors, or .bin for Const-me/Whisper's format
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Serialize)]
pub struct Export {
    output: String,
    format: Format,
    tensors: usize,
    /// How many have a type that the format lacks, and became f32.
    converted: usize,
    /// How many are left out because the trace holds only their statistics.
    without_values: usize,
    from: About,
}

impl Args {
    pub fn execute(&self) -> Result<Export> {
        let (format, has_type): (_, fn(DType) -> bool) = match files::extension(&self.output).as_str() {
            "npz" => (Format::Npz, |dtype| dtype != DType::BF16),
            "safetensors" => (Format::Safetensors, |_| true),
            "bin" => (Format::Whisper, |dtype| whisper::TYPES.contains(&dtype)),
            _ => bail!("{:?}: the name must end in .npz, .safetensors, or .bin for a Whisper trace", self.output),
        };
        output::check(&self.output, &[], &[&self.file])?;
        let mut dump = self.filter.open(&self.file)?;

        // A .safetensors file starts with the list of its tensors, so what is intact must be known first.
        let (mut intact, mut without_values) = (Vec::new(), 0);
        for position in 0..dump.entries.len() {
            let entry = &dump.entries[position];
            let name = if format == Format::Whisper { entry.name.clone() } else { entry.key.clone() };
            match dump.read_if_intact(position) {
                Some(Content::Values(tensor)) => intact.push((position, name, tensor.dtype(), tensor.dims().to_vec())),
                Some(Content::Summary(..)) => without_values += 1,
                None => {}
            }
        }
        let lacks = if without_values > 0 { "holds only statistics" } else { "has no tensor to export" };
        ensure!(!intact.is_empty(), "{:?} {lacks}", self.file);

        output::replace(&self.output, |file| {
            if format == Format::Safetensors {
                let listed: Vec<_> = intact.iter().map(|(_, name, dtype, dims)| (&**name, *dtype, &dims[..])).collect();
                return safetensors::write(file, &listed, |index| dump.read_values(intact[index].0));
            }
            let tensors = intact.iter().map(|(position, name, ..)| Ok((&**name, dump.read_values(*position)?)));
            if format == Format::Npz { numpy::write_archive(file, tensors) } else { whisper::write(file, tensors) }
        })?;
        let converted = intact.iter().filter(|(_, _, dtype, _)| !has_type(*dtype)).count();
        let output = self.output.display().to_string();
        Ok(Export { output, format, tensors: intact.len(), converted, without_values, from: dump.about })
    }
}

impl Report for Export {}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}Wrote {} of its tensors to {}.", self.from, self.tensors, printable(&self.output))?;
        if self.converted > 0 {
            write!(f, " {} became f32, for a type that the format lacks.", self.converted)?;
        }
        if self.without_values > 0 {
            write!(f, " It holds only statistics of {} more.", self.without_values)?;
        }
        writeln!(f)
    }
}
