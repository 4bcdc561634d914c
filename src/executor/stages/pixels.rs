//! The built-in stages.

use super::{PixelFormat, PixelLayout, PixelOptions, Role, add_port, fixed_size};
use crate::error::{Result, error};
use crate::executor::Program;
use crate::ops::stages::{FROM_PIXELS, PixelReader, Planes, TO_PIXELS, node, settings};
use crate::program::{Dim, Graph, Port};
use crate::tensor::DType;

impl Program {
    /// A program that takes `[height, width, channels]` pixels of any size, named `NAME.pixels`, in place of `input`.
    ///
    /// `input` is one of [`Program::inputs`], perhaps with free axes fixed. The picture fills a batch of fixed size.
    pub fn with_pixel_input(&self, input: &Port, options: &PixelOptions) -> Result<Self> {
        self.derive(Role::Input, input, |graph, index| {
            options.check()?;
            let planes = planes_of(input, options.layout).ok_or_else(|| Planes::misfit(input, options.layout))?;
            let dtype = input.dtype.unwrap_or(DType::F32);
            options.check_tensor(dtype, planes.channels)?;
            if let Some(size @ [width, height]) = options.size
                && (0..2).any(|axis| planes.size[axis].is_some_and(|fixed| fixed != size[axis]))
            {
                return Err(error!(InvalidSize, "the size {width}x{height} does not fit {input}"));
            }
            if options.size_of.is_some() {
                return Err(error!(InvalidValue, "size_of applies only to an output"));
            }
            // A convolution would have to copy planes to channels-last.
            let planar = planes.channels_first && graph.nodes.iter().all(|node| node.op_type != "Conv");
            let reader = PixelReader { options: options.clone(), dtype, planes, planar };
            let pixels = add_pixels(graph, input, options.format, [None; 2]);
            graph.nodes.insert(0, node(FROM_PIXELS, &pixels.name, reader, &[Some(pixels.value)], input.value));
            graph.inputs[index] = pixels;
            Ok(())
        })
    }

    /// A program that gives `[height, width, channels]` pixels, named `NAME.pixels`, in place of `output`.
    ///
    /// It undoes what an input's stage with these options does. `output` is one of [`Program::outputs`].
    pub fn with_pixel_output(&self, output: &Port, options: &PixelOptions) -> Result<Self> {
        self.derive(Role::Output, output, |graph, index| {
            options.check()?;
            let (mut options, mut size) = (options.clone(), [None; 2]);
            // What a model leaves unsaid about its output is settled when it is planned.
            if let Some(planes) = planes_of(output, options.layout) {
                output.dtype.map_or(Ok(()), |dtype| options.check_tensor(dtype, planes.channels))?;
                options.layout = if planes.channels_first { PixelLayout::Nchw } else { PixelLayout::Nhwc };
                size = planes.size;
            } else if output.dims.as_ref().is_some_and(|dims| dims.iter().all(|dim| fixed_size(dim).is_some())) {
                return Err(Planes::misfit(output, options.layout));
            }
            let sized_by = match (&options.size_of, options.size) {
                (Some(_), Some(_)) => return Err(error!(InvalidValue, "it has both a size and size_of")),
                (Some(name), None) => Some(self.inputs()[self.find_port(Role::Input, Some(name))?].value),
                (None, _) => None,
            };
            let size = if sized_by.is_some() { [None; 2] } else { options.size.map_or(size, |size| size.map(Some)) };
            let pixels = add_pixels(graph, output, options.format, size);
            graph.nodes.push(node(TO_PIXELS, &pixels.name, options, &[Some(output.value), sized_by], pixels.value));
            graph.outputs[index] = pixels;
            Ok(())
        })
    }

    /// The format of an input or output that a built-in stage reads or writes.
    pub fn pixel_format(&self, port: &Port) -> Option<PixelFormat> {
        self.0.graph.nodes.iter().find_map(|node| match node.op_type.as_str() {
            FROM_PIXELS if node.input(0) == Some(port.value) => {
                Some(settings::<PixelReader>(node).ok()?.options.format)
            }
            TO_PIXELS if node.output(0) == Some(port.value) => Some(settings::<PixelOptions>(node).ok()?.format),
            _ => None,
        })
    }
}

fn planes_of(port: &Port, layout: PixelLayout) -> Option<Planes> {
    Planes::of(&port.dims.as_ref().map_or(vec![None; 4], |dims| dims.iter().map(fixed_size).collect()), layout)
}

fn add_pixels(graph: &mut Graph, tensor: &Port, format: PixelFormat, [width, height]: [Option<usize>; 2]) -> Port {
    let dim = |size: Option<usize>, axis| size.map_or_else(|| Dim::Free(format!("{}.{axis}", tensor.name)), Dim::Fixed);
    let dims = vec![dim(height, "height"), dim(width, "width"), Dim::Fixed(format.channels())];
    add_port(graph, format!("{}.pixels", tensor.name), Some(format.dtype()), Some(dims))
}
