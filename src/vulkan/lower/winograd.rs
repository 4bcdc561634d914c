//! Winograd's method, in one pass.

use super::Lowering;
use super::pass::{A, ELEMENT_WORK, Order, Pass, divisor, set_strides, word};
use crate::error::Result;
use crate::kernel::winograd::{GPU_GROUP_SUMS, POINTS, Winograd};
use crate::kernel::{Kernel, PANEL};
use crate::vulkan::interface::{Pixels, Shader, Slot};

/// Twelve teams of eight, each at three of the points.
const THREADS: u32 = 96;

impl Lowering<'_> {
    pub(super) fn winograd(&mut self, kernel: &Kernel, body: &Winograd) -> Result<()> {
        let &[images, _, height, width, filters] = &kernel.out.dims[..] else { unreachable!("it has a Conv's axes") };
        let mut pass = Pass::new(Shader::Winograd, kernel, &[], Order::Given)?;
        pass.use_four_lanes(filters);
        for (index, source) in body.sources.iter().enumerate() {
            let x = &source.x;
            pass.bind(A + index, x)?;
            set_strides(&mut pass.params.tensors[A + index].strides, x.axes().take(4));
            let (height, width, channels) = (word(x.dims[2])?, word(x.dims[3])?, word(x.dims[4])?);
            pass.params.sources[index] = Pixels { width, height, channels, is_doubled: source.is_doubled.into() };
        }
        let ends = [0, body.sources.len() - 1].map(|index| pass.computed_type(body.sources[index].x.dtype));
        [pass.constants.r#type, pass.constants.weight_type] = ends;
        pass.bind(Slot::C as usize, &body.weights)?;
        pass.bind(Slot::D as usize, body.transformed.as_ref().expect("plans for a GPU have them"))?;

        let mut tiles = images;
        for (entry, (size, pad)) in
            pass.params.slides.axes.iter_mut().zip([(width, body.pads[1]), (height, body.pads[0])])
        {
            let along = size.div_ceil(body.side());
            (entry.outputs, entry.size, entry.pad_begin) = (divisor(along)?, word(size)?, word(pad)?);
            tiles *= along;
        }
        // Two panels share each transform of the input. An odd one out would waste more than that saves.
        let columns = if filters.div_ceil(PANEL) % 2 == 0 { 2 * PANEL } else { PANEL };
        let (rows, depth) = (GPU_GROUP_SUMS / columns, body.weights.dims[2] / 9);
        let (constants, params) = (&mut pass.constants, &mut pass.params);
        (constants.threads, constants.mode) = (THREADS, body.pools.into());
        (constants.tile_m, constants.tile_n) = (rows as u32, columns as u32);
        (params.items, params.count, params.depth) = (word(tiles)?, word(filters)?, word(depth)?);
        params.columns = divisor(filters.div_ceil(columns))?;
        let summing = POINTS * POINTS * depth * (2 * GPU_GROUP_SUMS + (rows + columns) * ELEMENT_WORK / 4);
        let finishing = GPU_GROUP_SUMS * body.side().pow(2) * pass.element_work();
        self.push(pass, tiles.div_ceil(rows) * filters.div_ceil(columns), summing + finishing)
    }
}
