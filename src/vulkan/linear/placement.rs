//! How a pass's lists of addresses and its parameters lie in a buffer.

use super::plan::Pass;
use super::task::Task;
use crate::kernel::linear::Starts;
use crate::vulkan::capabilities::Capabilities;
use crate::vulkan::interface::{LinearParams, OPERANDS};
use crate::vulkan::parameters;

/// Shaders expect each block to be aligned as a vector is.
const BLOCK_ALIGNMENT: usize = 16;
const PARAMS_BYTES: usize = size_of::<LinearParams>().next_multiple_of(BLOCK_ALIGNMENT);

/// The longest lists with which a pass fits one submission's room for parameters.
pub fn most_listed(capabilities: &Capabilities) -> usize {
    (capabilities.parameter_bytes - PARAMS_BYTES) / OPERANDS / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT / size_of::<u64>()
}

fn lists<'a>(round: &Task<'a>) -> impl Iterator<Item = (usize, &'a [u8])> {
    round.operands.into_iter().enumerate().filter_map(|(operand, spread)| match spread?.starts {
        Starts::Listed { addresses, .. } => Some((operand, bytemuck::cast_slice(addresses))),
        Starts::Strided { .. } => None,
    })
}

/// The room that a pass of `round` takes.
pub fn bytes(round: &Task, pass: &Pass) -> usize {
    if pass.as_gemm.is_some() {
        return parameters::STRIDE;
    }
    PARAMS_BYTES + lists(round).map(|(_, list)| list.len().next_multiple_of(BLOCK_ALIGNMENT)).sum::<usize>()
}

/// Fills the start of `room`, which the device will see at `address`, and gives the address of the parameters.
pub fn write(round: &Task, pass: &Pass, room: &mut [u8], address: u64) -> u64 {
    let (mut params, mut end) = (pass.params, 0);
    let mut put = |bytes: &[u8]| {
        let start = end;
        room[start..][..bytes.len()].copy_from_slice(bytes);
        end += bytes.len().next_multiple_of(BLOCK_ALIGNMENT);
        address + start as u64
    };
    if let Some(params) = &pass.as_gemm {
        return put(bytemuck::bytes_of(&**params));
    }
    for (operand, _) in round.operands.iter().enumerate().filter(|(_, spread)| spread.is_none()) {
        // In case a compiler moves a load above the test that guards it.
        params.operands[operand].start = address;
    }
    lists(round).for_each(|(operand, list)| params.operands[operand].list = put(list));
    put(bytemuck::bytes_of(&params))
}
