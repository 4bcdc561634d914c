//! From `-i` and `--shape` to one tensor for each input of a model.

mod convert;
mod generate;
mod picture;
mod shapes;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tachy::{Input, Port, Program, Tensor};

use self::picture::{Picture, PictureArgs};
use self::shapes::ShapeArg;
use crate::files::{self, Archive, Contents};
use crate::report::{Shaped, complain};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct InputArgs {
    /// An .npy, .pb, PNG or JPEG file for the named input, or else the next one; an .npz or .safetensors file gives
    /// several by name
    #[arg(short, long = "input", value_name = "[NAME=]FILE", num_args = 1..)]
    inputs: Vec<PathBuf>,
    /// The shape of an input (ids=1x128), or the size of a free axis (batch=8)
    #[arg(long = "shape", value_name = "NAME=SIZES", num_args = 1..)]
    shapes: Vec<ShapeArg>,
    #[command(flatten)]
    picture: PictureArgs,
}

/// The inputs that the user's files supply.
pub struct Given {
    /// With the sizes that `--shape` fixes.
    ports: Vec<Port>,
    sources: Vec<Option<Source>>,
    /// The files that were read.
    paths: Vec<PathBuf>,
}

enum Source {
    Tensor(Tensor),
    Picture(Picture),
}

/// A tensor for each input, in the model's order.
pub struct Inputs {
    tensors: Vec<(String, Tensor)>,
    /// The `--shape` arguments that stand for the sizes that had to be assumed.
    assumed: Vec<String>,
}

impl InputArgs {
    pub fn read(&self, ports: &[Port]) -> Result<Given> {
        let mut given = Given {
            ports: shapes::narrow(ports, &self.shapes)?,
            sources: ports.iter().map(|_| None).collect(),
            paths: Vec::new(),
        };
        let (mut sources, mut any_picture) = (Vec::new(), false);
        for argument in &self.inputs {
            let (index, path) = split_name(argument, ports)?;
            let contents = files::read(path).with_context(|| format!("{path:?}"))?;
            given.paths.push(path.into());
            any_picture |= matches!(contents, Contents::Picture(_));
            let own_index = match &contents {
                Contents::Tensor(Some(name), _) => position(ports, name),
                _ => None,
            };
            sources.push((index.or(own_index), path, contents));
        }
        ensure!(any_picture || !self.picture.is_used(), "the options for pictures apply only to PNG and JPEG inputs");
        // Names go first, so that files without one fill the inputs that are left.
        sources.sort_by_key(|(index, _, contents)| index.is_none() && !matches!(contents, Contents::Archive(_)));
        for (index, path, contents) in sources {
            self.place(&mut given, index, path, contents).with_context(|| format!("{path:?}"))?;
        }
        Ok(given)
    }

    fn place(&self, given: &mut Given, index: Option<usize>, path: &Path, contents: Contents) -> Result<()> {
        let next = index.or(given.sources.iter().position(Option::is_none));
        let next = next.with_context(|| format!("too many inputs; {}", known(&given.ports)));
        match contents {
            Contents::Tensor(_, tensor) => given.set_tensor(next?, Ok(tensor)),
            Contents::Picture(picture) => {
                given.set(next?, |port| self.picture.prepare(&picture, port, path).map(Source::Picture))
            }
            Contents::Archive(archive) => given.set_by_name(archive, index, path),
        }
    }
}

fn position(ports: &[Port], name: &str) -> Option<usize> {
    ports.iter().position(|port| port.name == name)
}

fn known(ports: &[Port]) -> String {
    format!("the model's inputs are {:?}", ports.iter().map(|port| &port.name).collect::<Vec<_>>())
}

/// Both names and paths may contain `=`, so what exists decides where `[NAME=]FILE` splits.
fn split_name<'a>(argument: &'a Path, ports: &[Port]) -> Result<(Option<usize>, &'a Path)> {
    let text = argument.to_str().unwrap_or_default();
    let splits = || text.match_indices('=').map(|(at, _)| (&text[..at], Path::new(&text[at + 1..])));
    let named = || splits().filter_map(|(name, path)| Some((Some(position(ports, name)?), path)));
    let readings = || named().chain([(None, argument)]);
    if let Some(found) = readings().find(|(_, path)| path.exists()) {
        return Ok(found);
    }
    if let Some((name, _)) = splits().find(|(_, path)| path.exists()) {
        bail!("there is no input {name:?}; {}", known(ports));
    }
    Ok(named().next().unwrap_or((None, argument)))
}

impl Given {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path)
    }

    fn set(&mut self, index: usize, make: impl FnOnce(&Port) -> Result<Source>) -> Result<()> {
        let port = &self.ports[index];
        ensure!(self.sources[index].is_none(), "input {:?} is given twice", port.name);
        self.sources[index] = Some(make(port)?);
        Ok(())
    }

    fn set_tensor(&mut self, index: usize, tensor: Result<Tensor>) -> Result<()> {
        self.set(index, |port| {
            let fitted = tensor.and_then(|tensor| convert::fit(tensor, port));
            fitted.map(Source::Tensor).with_context(|| format!("input {:?}", port.name))
        })
    }

    /// If the archive is `only` for one input, that takes the tensor of its name, or else the archive's only one.
    fn set_by_name(&mut self, archive: Archive, only: Option<usize>, path: &Path) -> Result<()> {
        let (count, mut unused) = (archive.len(), Vec::new());
        for (name, tensor) in archive {
            let matched = position(&self.ports, &name).filter(|&index| only.is_none_or(|only| only == index));
            match matched.or(only.filter(|_| count == 1)) {
                Some(index) => self.set_tensor(index, tensor)?,
                None => unused.push(name),
            }
        }
        let wanted = only.map_or_else(|| known(&self.ports), |index| format!("{:?} is wanted", self.ports[index].name));
        ensure!(unused.len() < count, "none of its names {unused:?} matches; {wanted}");
        if only.is_none() && !unused.is_empty() {
            complain("warning", format_args!("{path:?}: {unused:?} not used; {wanted}"));
        }
        Ok(())
    }

    /// Also gives `program` with a stage for each picture, which then stays as pixels.
    pub fn require_all(mut self, mut program: Program) -> Result<(Program, Inputs)> {
        let missing = self.ports.iter().zip(&self.sources).filter(|(_, source)| source.is_none());
        let missing: Vec<_> =
            missing.map(|(port, _)| format!("input {:?} is missing; it is {port}", port.name)).collect();
        ensure!(missing.is_empty(), "{}\ngive each input with -i NAME=FILE", missing.join("\n"));
        for (port, source) in self.ports.iter().zip(&mut self.sources) {
            if let Some(Source::Picture(picture)) = source.take_if(|source| matches!(source, Source::Picture(_))) {
                program = program.with_pixel_input(port, &picture.options)?;
                *source = Some(Source::Tensor(picture.pixels));
            }
        }
        Ok((program, self.generate_missing()?))
    }

    /// Pictures become tensors here, so that what follows concerns the network alone.
    pub fn generate_missing(mut self) -> Result<Inputs> {
        let tensor = |source| match source {
            Source::Tensor(tensor) => Ok(tensor),
            Source::Picture(picture) => picture.tensor(),
        };
        let tensors = self.sources.into_iter().map(|source| source.map(tensor).transpose());
        let tensors = tensors.collect::<Result<Vec<_>>>()?;
        let supplied = self.ports.iter().zip(&tensors).filter_map(|(port, given)| Some((port, given.as_ref()?)));
        let axes = supplied.flat_map(|(port, tensor)| shapes::named_axes(port, tensor.dims())).collect();
        shapes::fix_axes(&mut self.ports, &axes);
        let mut inputs = Inputs { tensors: Vec::new(), assumed: Vec::new() };
        for (seed, (port, tensor)) in self.ports.into_iter().zip(tensors).enumerate() {
            let tensor = match tensor {
                Some(tensor) => tensor,
                None => {
                    let dims = shapes::smallest(&port, &mut inputs.assumed)?;
                    generate::tensor(&port, &dims, seed as u64).with_context(|| format!("input {:?}", port.name))?
                }
            };
            inputs.tensors.push((port.name, tensor));
        }
        Ok(inputs)
    }
}

impl Inputs {
    pub fn list(&self) -> Vec<Input<'_>> {
        self.tensors.iter().map(|(_, tensor)| tensor.into()).collect()
    }

    pub fn shapes(&self) -> Vec<Shaped> {
        self.tensors.iter().map(|(name, tensor)| Shaped::new(name, tensor)).collect()
    }

    /// For work that has succeeded, perhaps on sizes that nobody uses.
    pub fn warn_of_assumption(&self) {
        self.assumption().inspect(|assumption| complain("warning", assumption));
    }

    /// Says which sizes were assumed, if any, and how to give others.
    fn assumption(&self) -> Option<String> {
        let arguments = self.assumed.join(" ");
        (!arguments.is_empty())
            .then(|| format!("free axes were given size 1; pass real sizes with --shape {arguments}"))
    }

    /// Adds the assumption to an error that it may have caused.
    pub fn advise<T>(&self, result: tachy::Result<T>) -> Result<T> {
        match (result, self.assumption()) {
            (Err(error), Some(assumption)) => bail!("{error}\n{assumption}"),
            (result, _) => Ok(result?),
        }
    }
}
