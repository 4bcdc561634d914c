//! Strided views of buffers.

use std::ops::Range;

use crate::tensor::{DType, Dims, MAX_RANK, PerAxis, sort_few};

pub type Strides = PerAxis<isize>;

/// Element `index` lies `offset + Σ index[axis] * strides[axis]` elements into `buffer`.
///
/// Strides may be zero or negative. Those of axes of size 1, and all those of an empty view, mean nothing. Every method
/// but `with_row_stride` and `with_room` keeps a view inside the elements that it already covered, so bounds are proved
/// once, when its buffer is sized.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// An index into the locations that a run is given.
    pub buffer: usize,
    pub dtype: DType,
    pub offset: usize,
    pub dims: Dims,
    pub strides: Strides,
}

/// Planning makes many views, and this is several times faster than `collect` or `clone`.
#[inline(always)]
fn per_axis<T: Copy + Default>(rank: usize, value: impl Fn(usize) -> T) -> PerAxis<T> {
    if rank > MAX_RANK {
        return (0..rank).map(value).collect();
    }
    let mut values = [T::default(); MAX_RANK];
    values[..rank].iter_mut().enumerate().for_each(|(axis, slot)| *slot = value(axis));
    PerAxis::from_buf_and_len(values, rank)
}

impl Clone for View {
    #[inline(never)]
    fn clone(&self) -> Self {
        let (dims, strides) = (&self.dims[..], &self.strides[..]);
        Self {
            dims: per_axis(dims.len(), |axis| dims[axis]),
            strides: per_axis(dims.len(), |axis| strides[axis]),
            ..*self
        }
    }
}

/// Spare capacity: a row-major tensor lies as if `axis` had this size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room {
    pub axis: usize,
    pub capacity: usize,
}

impl Room {
    /// The largest tensor that fits where one of `dims` lies.
    pub fn around(self, dims: &[usize]) -> Dims {
        let mut largest = Dims::from_slice(dims);
        largest[self.axis] = self.capacity;
        largest
    }
}

impl View {
    /// Row-major, from the start of `buffer`.
    pub fn dense(buffer: usize, dtype: DType, dims: &[usize]) -> Self {
        Self::laid_out(buffer, dtype, dims, 0..dims.len())
    }

    /// Dense, with the axes laid out in memory in `order`, outermost first.
    pub fn dense_in_order(buffer: usize, dtype: DType, dims: &[usize], order: &[usize]) -> Self {
        Self::laid_out(buffer, dtype, dims, order.iter().copied())
    }

    fn laid_out(buffer: usize, dtype: DType, dims: &[usize], order: impl DoubleEndedIterator<Item = usize>) -> Self {
        let (mut strides, mut stride) = (per_axis(dims.len(), |_| 0), 1isize);
        for axis in order.rev() {
            strides[axis] = stride;
            stride = stride.wrapping_mul(dims[axis] as isize);
        }
        Self { buffer, dtype, offset: 0, dims: per_axis(dims.len(), |axis| dims[axis]), strides }
    }

    /// Sets the bytes from one index of the first axis to the next, if they are given. The caller proves the bounds.
    pub fn with_row_stride(mut self, bytes: Option<usize>) -> Self {
        bytes.inspect(|bytes| self.strides[0] = (bytes / self.dtype.size()) as isize);
        self
    }

    /// Spreads a dense view out, if there is room. The caller proves the bounds.
    pub fn with_room(mut self, room: Option<Room>) -> Self {
        room.inspect(|room| self.strides = Self::dense(0, self.dtype, &room.around(&self.dims)).strides);
        self
    }

    /// Whether each index leads to the same element in both.
    pub fn is_same(&self, other: &Self) -> bool {
        let steps_alike = || self.axes().zip(&other.strides).all(|((size, a), &b)| size == 1 || a == b);
        (self.buffer, self.dtype, &self.dims) == (other.buffer, other.dtype, &other.dims)
            && (self.is_empty() || (self.offset == other.offset && steps_alike()))
    }

    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    #[inline(never)]
    pub fn len(&self) -> usize {
        self.dims.iter().product()
    }

    pub fn is_empty(&self) -> bool {
        self.dims.contains(&0)
    }

    /// Whether the elements follow each other in row-major order.
    pub fn is_dense(&self) -> bool {
        let mut expected = 1;
        self.axes().rev().all(|(size, stride)| {
            let follows = size == 1 || stride == expected;
            expected *= size as isize;
            follows
        })
    }

    /// Whether neighbours along the last axis are neighbours in memory.
    pub fn has_unit_stride(&self) -> bool {
        self.axes().next_back().is_none_or(|(size, stride)| size <= 1 || stride == 1)
    }

    /// The size and stride of each axis.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> + ExactSizeIterator {
        self.dims.iter().copied().zip(self.strides.iter().copied())
    }

    /// The bytes of the buffer from the lowest element to the highest.
    pub fn byte_range(&self) -> Range<usize> {
        if self.is_empty() {
            return 0..0;
        }
        let (mut low, mut high) = (self.offset, self.offset);
        for (size, stride) in self.axes() {
            let reach = (size - 1) * stride.unsigned_abs();
            if stride < 0 { low -= reach } else { high += reach }
        }
        low * self.dtype.size()..(high + 1) * self.dtype.size()
    }

    /// The position in the buffer, in elements, of the element that comes `index`th in row-major order.
    pub fn position(&self, mut index: usize) -> usize {
        let mut position = self.offset as isize;
        for (size, stride) in self.axes().rev() {
            if index < size {
                return (position + index as isize * stride) as usize;
            }
            position += (index % size) as isize * stride;
            index /= size;
        }
        position as usize
    }

    /// The axes from the longest stride to the shortest. Axes of size 1 go first.
    pub fn memory_order(&self) -> Dims {
        let mut order = per_axis(self.rank(), |axis| axis);
        let reach = |axis: usize| if self.dims[axis] == 1 { usize::MAX } else { self.strides[axis].unsigned_abs() };
        sort_few(&mut order, |&axis| std::cmp::Reverse(reach(axis)));
        order
    }

    /// The first element, repeated.
    fn repeated(&self, dims: &[usize]) -> Self {
        Self { dims: per_axis(dims.len(), |axis| dims[axis]), strides: per_axis(dims.len(), |_| 0), ..*self }
    }

    /// Axis `i` of the result is axis `order[i]` of this view. An axis left out stays at index 0.
    pub fn permute(&self, order: &[usize]) -> Self {
        let (dims, strides, rank) = (&self.dims[..], &self.strides[..], order.len());
        Self {
            dims: per_axis(rank, |axis| dims[order[axis]]),
            strides: per_axis(rank, |axis| strides[order[axis]]),
            ..*self
        }
    }

    /// Moves axis `from` so that it becomes axis `to`.
    pub fn move_axis(&self, from: usize, to: usize) -> Self {
        let mut order: Dims = (0..self.rank()).filter(|&axis| axis != from).collect();
        order.insert(to, from);
        self.permute(&order)
    }

    /// Adds an axis along which the elements repeat.
    pub fn insert_axis(mut self, axis: usize, size: usize) -> Self {
        self.dims.insert(axis, size);
        self.strides.insert(axis, 0);
        self
    }

    /// Fixes the index along `axis`, which disappears.
    #[inline(never)]
    pub fn select(&self, axis: usize, index: usize) -> Self {
        let mut view = self.narrow(axis, index, 1);
        view.dims.remove(axis);
        view.strides.remove(axis);
        view
    }

    /// Keeps `len` consecutive indices of `axis`.
    pub fn narrow(&self, axis: usize, start: usize, len: usize) -> Self {
        self.slice(axis, start, len, 1)
    }

    /// Keeps the indices `start`, `start + step`, … of `axis`, `len` in all.
    pub fn slice(&self, axis: usize, start: usize, len: usize, step: isize) -> Self {
        let mut view = self.clone();
        view.dims[axis] = len;
        if len > 0 {
            let step = if len == 1 { 1 } else { step };
            let last = start.wrapping_add_signed((len - 1) as isize * step);
            assert!(start < self.dims[axis] && last < self.dims[axis], "a slice leaves its view");
            view.offset = self.offset.wrapping_add_signed(start as isize * self.strides[axis]);
            view.strides[axis] *= step;
        }
        view
    }

    /// Repeats axes of size 1, and adds leading ones, by NumPy's rules.
    pub fn broadcast_to(&self, dims: &[usize]) -> Option<Self> {
        let added = dims.len().checked_sub(self.rank())?;
        let mut view = self.repeated(dims);
        for (axis, (size, stride)) in self.axes().enumerate().filter(|(_, (size, _))| *size != 1) {
            if size != dims[added + axis] {
                return None;
            }
            view.strides[added + axis] = stride;
        }
        Some(view)
    }

    /// The same elements in the same row-major order under other `dims`, if strides can express that.
    pub fn reshape(&self, dims: &[usize]) -> Option<Self> {
        assert_eq!(self.len(), dims.iter().product::<usize>(), "a reshape changes the element count");
        if self.is_empty() {
            return Some(self.repeated(dims));
        }
        if self.is_dense() {
            return Some(Self { offset: self.offset, ..Self::dense(self.buffer, self.dtype, dims) });
        }
        let (mut view, mut runs) = (self.repeated(dims), merge_axes(self.axes()));
        let (mut left, mut stride) = (1, 1);
        for (axis, &size) in dims.iter().enumerate().rev() {
            if size > 1 && left == 1 {
                (left, stride) = runs.pop()?;
            }
            if !left.is_multiple_of(size) {
                return None;
            }
            view.strides[axis] = stride;
            (left, stride) = (left / size, stride * size as isize);
        }
        Some(view)
    }
}

/// Drops axes of size 1, and joins neighbours that step through memory as one axis would.
pub fn merge_axes(axes: impl Iterator<Item = (usize, isize)>) -> PerAxis<(usize, isize)> {
    let mut merged = PerAxis::<(usize, isize)>::new();
    for (size, stride) in axes.filter(|&(size, _)| size != 1) {
        match merged.last_mut() {
            Some(outer) if outer.1 == stride * size as isize => *outer = (outer.0 * size, stride),
            _ => merged.push((size, stride)),
        }
    }
    merged
}

/// Rewrites views of one shape with as few axes as all of them allow, ordered as the first one lies in memory.
///
/// Elements that shared an index still do, which is all that elementwise work needs.
pub fn coalesce(views: &mut [&mut View]) {
    let order = views[0].memory_order();
    let mut dims = Dims::new();
    let mut outer = None;
    for &axis in order.iter().filter(|&&axis| views[0].dims[axis] != 1) {
        let size = views[0].dims[axis];
        let joins = |outer: usize| views.iter().all(|view| view.strides[outer] == view.strides[axis] * size as isize);
        match dims.last_mut() {
            Some(last) if outer.is_some_and(joins) => *last *= size,
            _ => dims.push(size),
        }
        outer = Some(axis);
    }
    for view in views {
        **view = view.permute(&order).reshape(&dims).expect("only axes that follow each other were joined");
    }
}

pub fn inverse_permutation(order: &[usize]) -> Dims {
    let mut inverse = Dims::from_elem(0, order.len());
    for (position, &axis) in order.iter().enumerate() {
        inverse[axis] = position;
    }
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(view: &View) -> Vec<usize> {
        (0..view.len()).map(|index| view.position(index)).collect()
    }

    #[test]
    fn reshape_keeps_the_order_of_elements_or_refuses() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut reshaped = 0;
        for _ in 0..2000 {
            let dims: Vec<usize> = (0..rng.usize(1..5)).map(|_| rng.usize(1..5)).collect();
            let mut order: Vec<usize> = (0..dims.len()).collect();
            rng.shuffle(&mut order);
            let mut view = View::dense(0, DType::F32, &dims).permute(&order).insert_axis(0, rng.usize(1..3));
            if rng.bool() {
                view = view.slice(1, view.dims[1] - 1, view.dims[1], -1);
            }
            let mut target = vec![view.len()];
            for factor in [2, 3, 1, 2] {
                if rng.bool() && target[0] % factor == 0 {
                    target[0] /= factor;
                    target.insert(1, factor);
                }
            }
            if let Some(other) = view.reshape(&target) {
                assert_eq!(positions(&view), positions(&other), "{view:?} as {target:?}");
                reshaped += 1;
            }
        }
        assert!(reshaped > 500);
    }

    #[test]
    fn byte_range_covers_negative_strides() {
        let view = View::dense(0, DType::F32, &[4, 10]).narrow(0, 1, 2).slice(1, 8, 3, -3);
        assert_eq!(positions(&view), [18, 15, 12, 28, 25, 22]);
        assert_eq!(view.byte_range(), 48..116);
    }

    #[test]
    fn coalesce_joins_only_what_every_view_allows() {
        let mut out = View::dense_in_order(0, DType::F32, &[2, 8, 5, 7], &[0, 2, 3, 1]);
        let mut bias = View::dense(1, DType::F32, &[8, 1, 1]).broadcast_to(&out.dims).unwrap();
        coalesce(&mut [&mut out, &mut bias]);
        assert_eq!((&out.dims[..], &out.strides[..], &bias.strides[..]), (&[70, 8][..], &[8, 1][..], &[0, 1][..]));
    }
}
