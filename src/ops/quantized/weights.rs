//! The right-hand side of a quantised product, packed as words.

use super::linear::{block_size, field_bits, require_integer, unpack_rows, zero_point};
use super::signature::{Kind, Mode, Signature};
use crate::error::{Result, error};
use crate::kernel::quantized::{Blocks, WORD};
use crate::kernel::{PANEL, View};
use crate::ops::builder::row_major;
use crate::ops::call::{Types, broadcast, require_rank};
use crate::ops::spatial::conv::Channels;
use crate::ops::{Builder, Call, pack};
use crate::program::{Node, dims_from_onnx};
use crate::tensor::{DType, Dims};

/// The attribute of a node whose weights have been replaced by their packed form: the dims that they had.
pub const PACKED: &str = "tachy_packed";

pub struct Weights {
    /// As the operator has them.
    pub dims: Dims,
    /// The axes of a batch of matrices, or a convolution's groups.
    pub batch: Dims,
    pub n: usize,
    pub k: usize,
    /// `[matrices, panels, words, PANEL]`.
    pub words: View,
    /// Only when they are widened.
    pub blocks: Option<Blocks>,
}

/// The inputs that [`pack_at_load`] would replace.
pub fn packed_inputs(node: &Node) -> Option<Vec<usize>> {
    let signature = Signature::of(node)
        .filter(|signature| node.attribute(PACKED).is_none() && node.input(signature.w[0]).is_some())?;
    let inputs = &signature.w[..if signature.mode == Mode::Widening { 3 } else { 1 }];
    Some(inputs.iter().copied().filter(|&input| node.input(input).is_some()).collect())
}

/// The value for [`PACKED`], and the packed weights, scales and zero points, as far as there are any.
pub fn pack_at_load(b: &mut Builder, c: Call) -> Result<(Dims, Vec<View>)> {
    let Weights { dims, words, blocks, .. } = Weights::new(b, c, Signature::of(c.node).expect("it has packed inputs"))?;
    Ok((dims, [words].into_iter().chain(blocks.into_iter().flat_map(|blocks| [blocks.scales, blocks.zeros])).collect()))
}

/// Shows bytes as words. Unless they lie so already, they are copied, with each of `groups` in a row filled up by `pad`.
pub fn words(b: &mut Builder, x: &View, groups: usize, pad: &View) -> Result<View> {
    let (last, mut bytes) = (x.rank() - 1, x.clone());
    let (rows, len) = (&x.dims[..last], x.dims[last] / groups);
    let is_aligned = x.axes().take(last).all(|(size, stride)| size == 1 || stride % WORD as isize == 0);
    if !(is_aligned && x.has_unit_stride() && x.offset.is_multiple_of(WORD) && len.is_multiple_of(WORD)) {
        let padded = len.next_multiple_of(WORD);
        let out = b.temporary(x.dtype, &[rows, &[groups, padded]].concat(), &row_major(last + 2))?;
        let (values, padding) = (out.narrow(last + 1, 0, len), out.narrow(last + 1, len, padded - len));
        let source = x.reshape(&values.dims).expect("any axis can be split");
        b.emit(&out, [b.copy_kernel(source, values), b.copy_kernel(broadcast(pad, &padding.dims)?, padding)])?;
        bytes = out.reshape(&[rows, &[groups * padded]].concat()).expect("it is dense");
    }
    bytes.strides.iter_mut().for_each(|stride| *stride /= WORD as isize);
    (bytes.offset, bytes.dims[last], bytes.strides[last]) = (bytes.offset / WORD, bytes.dims[last] / WORD, 1);
    Ok(View { dtype: if x.dtype == DType::I8 { DType::I32 } else { DType::U32 }, ..bytes })
}

/// Shows weights as `[batch.., n, k..]`, and gives the number of batch axes.
fn matrices(kind: Kind, node: &Node, w: &View) -> Result<(View, usize)> {
    require_rank(w, 1)?;
    Ok(match (kind, w.rank()) {
        (Kind::Conv, _) => (Channels::new(node, &w.dims)?.matrices(w), 1),
        (Kind::Gemm, 2) if node.flag("transB", false)? => (w.clone(), 0),
        (Kind::Gemm, 1 | 3..) => return Err(error!(InvalidSize, "weights of shape {:?} are not a matrix", w.dims)),
        (_, 1) => (w.clone().insert_axis(0, 1), 0),
        (_, rank) => (w.move_axis(rank - 1, rank - 2), rank - 2),
    })
}

/// `view` as `dims`, which must have as many elements.
fn reshape(b: &mut Builder, view: &View, dims: &[usize]) -> Result<View> {
    if dims.iter().try_fold(1usize, |len, &size| len.checked_mul(size)) != Some(view.len()) {
        return Err(error!(InvalidSize, "an input has shape {:?}, where the weights call for {dims:?}", view.dims));
    }
    b.reshape(view, dims)
}

/// Any file may claim that its weights are packed.
fn checked(view: &View, [matrices, n, rows]: [usize; 3], types: &[DType]) -> Result<View> {
    let is_laid_out = view.is_empty() || (view.is_dense() && view.offset.is_multiple_of(PANEL));
    if view.dims[..] != [matrices, n.div_ceil(PANEL), rows, PANEL] || !is_laid_out || !types.contains(&view.dtype) {
        return Err(error!(InvalidModel, "{}{:?} is not a packed form of its weights", view.dtype, view.dims));
    }
    Ok(view.clone())
}

impl Weights {
    pub fn new(b: &mut Builder, c: Call, signature: Signature) -> Result<Self> {
        let (Signature { kind, mode, .. }, node) = (signature, c.node);
        let (given, stated) = (c.input(signature.w[0], Types::Numeric)?, node.ints(PACKED)?);
        let (dims, bits) = match kind {
            Kind::Bits if node.input(4).is_some() || node.flag("weight_prepacked", false)? => {
                return Err(error!(NotImplemented, "g_idx and weight_prepacked are not supported"));
            }
            Kind::Bits => (dims_from_onnx(&[node.required_int("K")?, node.required_int("N")?])?, field_bits(node)?),
            _ => (stated.map_or(Ok(given.dims.clone()), dims_from_onnx)?, 8),
        };
        let (shape, batch_rank) = matrices(kind, node, &View::dense(0, DType::U8, &dims))?;
        let (batch, n, depth) = (&shape.dims[..batch_rank], shape.dims[batch_rank], &shape.dims[batch_rank + 1..]);
        let (count, k) = (batch.iter().product(), depth.iter().product());
        // In a convolution of bytes, each tap starts a word.
        let by_taps = kind == Kind::Conv && mode != Mode::Widening && !Channels::new(node, &dims)?.is_depthwise();
        let (runs, run) = if by_taps { (dims[2..].iter().product(), dims[1]) } else { (1, k) };
        let (rows, block) = (runs * run.div_ceil(32 / bits), block_size(node, 0)?);
        if !block.is_multiple_of(32 / bits) || (kind == Kind::Bits && block == 0) {
            return Err(error!(InvalidModel, "blocks of {block} weights of {bits} bits do not fill 32-bit words"));
        }

        let mut packed = given.clone();
        if stated.is_none() {
            require_integer(given.dtype, 1)?;
            let bytes = match kind {
                Kind::Bits if given.dtype != DType::U8 => return Err(error!(InvalidModel, "its weights must be u8")),
                Kind::Bits => {
                    reshape(b, given, &[1, n, k.div_ceil(block) * (block / (8 / bits))])?.narrow(2, 0, rows * WORD)
                }
                _ => b.reshape(&matrices(kind, node, given)?.0, &[count, n, runs, run])?,
            };
            let pad = zero_point(b, None, given.dtype)?;
            packed = words(b, &bytes, 1, &pad).and_then(|words| pack(b, &words))?;
        }
        let words = checked(&packed, [count, n, rows], &[DType::U32, DType::I32][..if bits == 8 { 2 } else { 1 }])?;
        let mut weights = Self { dims, batch: batch.into(), n, k, words, blocks: None };
        if mode == Mode::Widening {
            weights.blocks = Some(weights.find_blocks(b, c, signature, bits, block)?);
        }
        Ok(weights)
    }

    /// The type of a byte in the words.
    pub fn dtype(&self) -> DType {
        if self.words.dtype == DType::I32 { DType::I8 } else { DType::U8 }
    }

    /// Without a `block`, a column is one.
    fn find_blocks(&self, b: &mut Builder, c: Call, signature: Signature, bits: usize, block: usize) -> Result<Blocks> {
        let (kind, [_, scale, zero]) = (signature.kind, signature.w);
        if kind != Kind::Conv && !self.batch.is_empty() {
            return Err(error!(InvalidSize, "weights of shape {:?} are not a matrix", self.dims));
        }
        let dims = [self.words.dims[0], self.n, if block == 0 { 1 } else { self.k.div_ceil(block) }];
        let parameter = |b: &mut Builder, given: &View, types: &[DType]| {
            if c.node.attribute(PACKED).is_some() {
                return checked(given, dims, types);
            }
            let listed = match kind {
                Kind::Bits if given.dtype == DType::U8 => {
                    let rows = reshape(b, given, &[self.n, dims[2].div_ceil(8 / bits)])?;
                    unpack_rows(b, &rows, bits, dims[2])?
                }
                Kind::Bits => given.clone(),
                _ if block > 0 => broadcast(&matrices(kind, c.node, given)?.0, &dims)?,
                _ => broadcast(&b.reshape(given, &[given.len()])?, &[dims[0] * self.n])?,
            };
            let listed = b.cast(&listed, if listed.dtype.is_float() { DType::F32 } else { self.dtype() })?;
            reshape(b, &listed, &dims).and_then(|listed| pack(b, &listed))
        };
        let scales = parameter(b, c.input(scale, Types::Float)?, &[DType::F32])?;
        let zeros = match c.optional(zero) {
            Some(zeros) if zeros.dtype.is_float() => parameter(b, zeros, &[DType::F32])?,
            Some(zeros) => {
                zero_point(b, Some(zeros), self.dtype()).and_then(|zeros| parameter(b, &zeros, &[self.dtype()]))?
            }
            None => {
                let usual: i64 = if kind == Kind::Bits { 1 << (bits - 1) } else { 0 };
                broadcast(&b.literal(self.dtype(), &[PANEL], [usual; PANEL])?, &scales.dims)?
            }
        };
        let words = if block == 0 { usize::MAX } else { block / (32 / bits) };
        Ok(Blocks { bits, words: words.min(self.words.dims[2]).max(1), scales, zeros })
    }
}
