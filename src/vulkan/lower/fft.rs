//! Fft: each workgroup transforms a few rows in shared memory.

use super::Lowering;
use super::pass::{A, B, ELEMENT_WORK, Order, Pass, THREADS, divisor, stride, word};
use crate::error::{Result, error};
use crate::kernel::Kernel;
use crate::kernel::fft::{Fft, radices};
use crate::tensor::DType;
use crate::vulkan::interface::Shader;

impl Lowering<'_> {
    pub(super) fn fft(&mut self, kernel: &Kernel, body: &Fft) -> Result<()> {
        let (x, len, axis) = (&body.x, body.len(), body.x.rank() - 2);
        if x.dtype != DType::F32 {
            return Err(error!(NotImplemented, "Vulkan computes fft in f32, not in {}", x.dtype));
        }
        let ([inputs, parts], bins) = (body.row_dims(), kernel.out.dims[axis]);
        let firsts = x.select(axis, 0).insert_axis(axis, bins);
        let mut pass = Pass::new(Shader::Fft, kernel, &[&firsts], Order::Given)?;
        pass.bind(A, x)?;
        pass.bind(B, &body.roots)?;
        let capacity = len.next_power_of_two().max(4 * THREADS);
        let (rows, together) = (pass.rows / bins, capacity / len);
        (pass.constants.tile_n, pass.constants.complex) = (capacity as u32, (parts == 2).into());

        let params = &mut pass.params;
        params.tensors[A].depth_stride = stride((inputs, x.strides[axis]));
        (params.channels, params.columns, params.depth) = (divisor(len)?, divisor(bins)?, inputs as u32);
        (params.items, params.count) = (word(rows)?, together as u32);
        let (radices, mut left) = (radices(len).expect("its factors are small"), len);
        for (stage, &radix) in radices.iter().enumerate() {
            left /= radix;
            (params.inner[stage], params.inner_strides[stage]) = (divisor(left)?, radix as u32);
        }
        let number_work = 2 * (ELEMENT_WORK + pass.element_work()) + 16 * radices.iter().sum::<usize>();
        self.push(pass, rows.div_ceil(together), capacity * number_work)
    }
}
