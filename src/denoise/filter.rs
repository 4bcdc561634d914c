//! The whole filter as one program: the exposure, and then for each tile the curves around the network.

use super::exposure;
use super::graph::{Graph, Name};
use super::network::{ALIGNMENT, Network};
use super::options::{Encoding, NAMES, Task};
use super::tiles::{Piece, Tiling};
use crate::error::Result;
use crate::executor::ProgramBuilder;
use crate::kernel::View;
use crate::ops::mosaic::{MOSAIC, Picture, STRIDED};
use crate::program::Dim;
use crate::tensor::DType;

struct Filter<'a> {
    task: &'a Task,
    /// The main image and then the guides, each as `[height, width, channels]`.
    images: Vec<Name>,
    /// The scale and its reciprocal, unless it is 1.
    scale: Option<[Name; 2]>,
}

pub fn build(task: &Task, network: &Network, tiling: Tiling) -> Result<ProgramBuilder> {
    let mut g = Graph::new()?;
    network.add_weights(&mut g)?;
    let images = task.inputs().map(|(name, view)| add_image(&mut g, name, view)).collect::<Result<Vec<_>>>()?;
    g.scope = "exposure/".into();
    let scale = match (task.input_scale, task.inputs().next()) {
        (Some(scale), _) => Some(g.number(scale.into())?),
        (None, Some((_, view))) if task.encoding.is_unbounded() => {
            Some(exposure::measure(&mut g, &images[0], view, tiling.tile_pixels())?)
        }
        _ => None,
    };
    let scale = scale.map(|scale| g.op("Reciprocal", &[&scale]).map(|inverse| [scale, inverse])).transpose()?;
    let (filter, is_tiled) = (Filter { task, images, scale }, tiling.counts() != [1, 1]);

    let (mut tiles, mut corners) = (Vec::new(), Vec::new());
    for (index, tile) in tiling.tiles().enumerate() {
        g.scope = if is_tiled { format!("tile{index}/") } else { String::new() };
        let input = filter.before(&mut g, &tile, network.zeros)?;
        let output = network.apply(&mut g, &input)?;
        tiles.push(filter.after(&mut g, &output, &tile)?);
        corners.push(tile.map(|piece| piece.kept.start));
    }
    let (mut builder, output, tiles) = (g.builder, NAMES[3], Vec::from_iter(tiles.iter().map(String::as_str)));
    if is_tiled || !task.output().is_dense() {
        builder.add_node(Picture { view: task.output().clone(), corners }.node(MOSAIC, output), &tiles, &[output])?;
    } else {
        builder.node("Identity", &tiles, &[output], &[])?;
    }
    builder.output(output).map(|()| builder)
}

fn add_image(g: &mut Graph, name: &str, view: &View) -> Result<Name> {
    g.builder.input(name, view.dtype, &Vec::from_iter(Picture::stored_dims(view).into_iter().map(Dim::Fixed)))?;
    if view.is_dense() {
        return Ok(name.into());
    }
    let pixels = format!("{name}.pixels");
    let node = Picture { view: view.clone(), corners: Vec::new() }.node(STRIDED, &pixels);
    g.builder.add_node(node, &[name], &[&pixels]).map(|()| pixels)
}

impl Filter<'_> {
    /// The network's input: three channels of each image, padded with zeros below, to the right, and in `zeros`
    /// channels.
    fn before(&self, g: &mut Graph, [rows, columns]: &[Piece; 2], zeros: usize) -> Result<Name> {
        let (height, width, mut parts) = (rows.read.len(), columns.read.len(), Vec::new());
        for (image, (name, view)) in self.images.iter().zip(self.task.inputs()) {
            let (is_main, channels) = (parts.is_empty(), view.dims[2].min(3));
            let x = g.slice(image, &[rows.read.clone(), columns.read.clone(), 0..channels])?;
            let mut x = g.cast(&x, DType::F32)?;
            if let Some([scale, _]) = self.scale.as_ref().filter(|_| is_main) {
                x = g.op("Mul", &[&x, scale])?;
            }
            let encoding = match name {
                _ if is_main => self.task.encoding,
                "normal" => Encoding::Signed,
                // A guiding albedo goes in without a curve, as an sRGB image does.
                _ => Encoding::Srgb,
            };
            let x = encoding.encode(g, &x)?;
            parts.push(x.clone());
            for _ in channels..3 {
                parts.push(g.slice(&x, &[0..height, 0..width, channels - 1..channels])?);
            }
        }
        let [below, right] = [height, width].map(|side| side.next_multiple_of(ALIGNMENT) - side);
        let (x, pads) = (g.concat(&parts, 2)?, g.sizes(&[0, 0, 0, below, right, zeros])?);
        g.op("Pad", &[&x, &pads])
    }

    /// The pixels that a tile keeps of the network's output `x`.
    fn after(&self, g: &mut Graph, x: &str, tile: &[Piece; 2]) -> Result<Name> {
        let (encoding, output) = (self.task.encoding, self.task.output());
        let [rows, columns] = tile.clone().map(|Piece { read, kept }| kept.start - read.start..kept.end - read.start);
        let x = g.slice(x, &[rows, columns, 0..if output.dims[2] == 2 { 2 } else { 3 }])?;
        let mut y = encoding.straighten(g, &x)?;
        if output.dims[2] == 1 {
            y = g.reduce("ReduceMean", &y, &[2], true)?;
        }
        y = encoding.bound(g, &y)?;
        if let Some([_, inverse]) = &self.scale {
            y = g.op("Mul", &[&y, inverse])?;
            // A highlight can come out brighter than it went in, and must not become infinite.
            if output.dtype == DType::F16 {
                y = g.with("Min", &y, half::f16::MAX.into())?;
            }
        }
        let mut parts = vec![g.cast(&y, output.dtype)?];
        if output.dims[2] == 4 {
            let alpha = g.slice(&self.images[0], &[tile[0].kept.clone(), tile[1].kept.clone(), 3..4])?;
            parts.push(g.cast(&alpha, output.dtype)?);
        }
        g.concat(&parts, 2)
    }
}
