//! Resize and Upsample. Whole repeats are one copy, and a picture is one Resample. Other axes are weighted gathers.

use super::grid::exact_type;
use super::resample::{MAX_SIDE, Window, blend};
use crate::error::{Result, error};
use crate::kernel::{Body, Op, View, inverse_permutation};
use crate::ops::builder::{ELEMENT_BYTES, layout_of, row_major};
use crate::ops::call::{Types, broadcast, one, resolve_axes};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{Allowance, DType, Dims, MAX_RANK, Number, PerAxis, element_count, sort_few};

/// The longest axis of a result. Planning visits each of its positions.
const MAX_SIZE: f64 = (1 << 28) as f64;
/// The most channels of a picture. With more, gathers copy long enough runs.
const MAX_CHANNELS: usize = 1024;

/// How the positions of the output along one axis lie in the input.
#[derive(Clone, Copy)]
struct Axis {
    index: usize,
    from: usize,
    to: usize,
    /// A fraction, so that a position exactly between two elements is found to be there.
    scale: (f64, f64),
    /// The start and end of the region, as shares of the input.
    roi: (f64, f64),
}

impl Axis {
    fn scaled(&self) -> f64 {
        self.from as f64 * self.scale.0 / self.scale.1
    }

    /// A stated scale has only f32's digits, and 1 over its 0.33333334 must be 3.
    fn unscale(&self, at: f64) -> f64 {
        let quotient = at * self.scale.1 / self.scale.0;
        if self.scale.1 == 1.0 && quotient < 1e6 { f64::from(quotient as f32) } else { quotient }
    }

    fn last(&self) -> f64 {
        self.from as f64 - 1.0
    }
}

type Transform = fn(&Axis, f64) -> f64;

fn transform(mode: &str) -> Result<Transform> {
    Ok(match mode {
        "asymmetric" => Axis::unscale,
        "half_pixel" => |axis, at| axis.unscale(at + 0.5) - 0.5,
        "tf_half_pixel_for_nn" => |axis, at| axis.unscale(at + 0.5),
        "pytorch_half_pixel" => |axis, at| if axis.to > 1 { axis.unscale(at + 0.5) - 0.5 } else { 0.0 },
        "half_pixel_symmetric" => {
            |axis, at| axis.from as f64 / 2.0 * (1.0 - axis.to as f64 / axis.scaled()) + axis.unscale(at + 0.5) - 0.5
        }
        "align_corners" => |axis, at| if axis.to > 1 { at * axis.last() / (axis.to - 1) as f64 } else { 0.0 },
        "tf_crop_and_resize" => |axis, at| {
            let (start, end) = axis.roi;
            (start + (end - start) * if axis.to > 1 { at / (axis.to - 1) as f64 } else { 0.5 }) * axis.last()
        },
        other => return Err(error!(InvalidModel, "coordinate_transformation_mode {other:?} is unknown")),
    })
}

fn rounding(mode: &str) -> Result<fn(f64) -> f64> {
    Ok(match mode {
        "round_prefer_floor" => |at| (at - 0.5).ceil(),
        "round_prefer_ceil" => |at| (at + 0.5).floor(),
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        other => return Err(error!(InvalidModel, "nearest_mode {other:?} is unknown")),
    })
}

fn floats(b: &Builder, c: Call, index: usize) -> Result<PerAxis<f64>> {
    let values = c.optional(index).map(|view| b.values(view)).transpose()?;
    Ok(values.into_iter().flatten().map(|value| value.to_f64()).collect())
}

/// Upsample, and Resize before opset 11, have scales and nothing else.
fn is_old(c: Call) -> bool {
    c.opset < 11 || c.node.op_type == "Upsample"
}

fn axes(b: &Builder, c: Call, x: &View) -> Result<PerAxis<Axis>> {
    let listed =
        c.node.ints("axes")?.map_or_else(|| Ok((0..x.rank()).collect()), |axes| resolve_axes(axes, x.rank()))?;
    let (roi, scales, sizes) = match c.node.floats("scales")? {
        Some(scales) => (PerAxis::new(), scales.iter().map(|&scale| scale.into()).collect(), PerAxis::new()),
        None if is_old(c) => (PerAxis::new(), floats(b, c, 1)?, PerAxis::new()),
        None => (floats(b, c, 1)?, floats(b, c, 2)?, floats(b, c, 3)?),
    };
    let count = listed.len();
    if ![[count, 0], [0, count]].contains(&[scales.len(), sizes.len()]) {
        return Err(error!(InvalidModel, "either scales {scales:?} or sizes {sizes:?} must have {count} values"));
    }
    let stated = |at: usize| sizes.get(at).map_or_else(|| (scales[at], 1.0), |&size| (size, x.dims[listed[at]] as f64));
    let by_ratio = |a: &(f64, f64), b: &(f64, f64)| (a.0 * b.1).total_cmp(&(b.0 * a.1));
    let common = match c.node.text("keep_aspect_ratio_policy")?.unwrap_or("stretch") {
        "stretch" => None,
        "not_larger" => (0..sizes.len()).map(stated).min_by(by_ratio),
        "not_smaller" => (0..sizes.len()).map(stated).max_by(by_ratio),
        other => return Err(error!(InvalidModel, "keep_aspect_ratio_policy {other:?} is unknown")),
    };
    let axis = |at: usize| {
        let (index, scale) = (listed[at], common.unwrap_or(stated(at)));
        let roi = if roi.len() == 2 * count { (roi[at], roi[count + at]) } else { (0.0, 1.0) };
        let axis = Axis { index, from: x.dims[index], to: 0, scale, roi };
        let to = match sizes.get(at) {
            Some(_) if common.is_some() => axis.scaled().round(),
            Some(&size) => size,
            None if scale.0 <= 0.0 => f64::NAN,
            None => axis.scaled().max((axis.scaled() as f32).into()).floor(),
        };
        if !(0.0..=MAX_SIZE).contains(&to) || (axis.from == 0 && to > 0.0) {
            return Err(error!(InvalidSize, "scales {scales:?} and sizes {sizes:?} do not fit shape {:?}", x.dims));
        }
        Ok(Axis { to: to as usize, ..axis })
    };
    (0..count).map(axis).collect()
}

pub fn resize(b: &mut Builder, c: Call) -> Result<Outputs> {
    let input = c.input(0, Types::Any)?;
    let setting = |name, old, new| c.node.text(name).map(|text| text.unwrap_or(if is_old(c) { old } else { new }));
    let coordinates = setting("coordinate_transformation_mode", "asymmetric", "half_pixel")?;
    let (transform, crops) = (transform(coordinates)?, coordinates == "tf_crop_and_resize");
    let round = rounding(setting("nearest_mode", "floor", "round_prefer_floor")?)?;
    let filter = Filter::of(c, input.dtype)?;
    let (mut axes, mut dims) = (axes(b, c, input)?, input.dims.clone());
    axes.iter().for_each(|axis| dims[axis.index] = axis.to);
    if element_count(&dims)? == 0 {
        return one(b.literal(input.dtype, &dims, [0; 0])?);
    }
    axes.iter().try_for_each(|axis| Allowance::spend(axis.to, ELEMENT_BYTES))?;
    let positions = |axis: Axis| (0..axis.to).map(move |at| transform(&axis, at as f64));
    let nearest = |axis: Axis| {
        let round = if is_old(c) && axis.scale.0 < axis.scale.1 { f64::ceil } else { round };
        positions(axis).map(move |at| round(at).clamp(0.0, axis.last()))
    };
    axes.retain(|axis| axis.from != axis.to || !positions(*axis).eq((0..axis.to).map(|at| at as f64)));
    let repeats = |axis: &Axis| {
        let times = axis.to / axis.from;
        axis.to.is_multiple_of(axis.from) && nearest(*axis).eq((0..axis.to).map(|at| (at / times) as f64))
    };
    if filter.is_none() && !crops && input.rank() + axes.len() <= MAX_RANK && axes.iter().all(repeats) {
        return one(repeat(b, input, &dims)?);
    }

    // Gathers write row-major, so the axes are taken as they lie in memory. Those that shrink go first.
    let order = layout_of(input);
    let (places, mut x) = (inverse_permutation(&order), input.permute(&order));
    sort_few(&mut axes, |axis| axis.to > axis.from);
    let picture = picture(&x, &axes, &places, filter.is_some());
    let is_gathered = |axis: &&Axis| picture.is_none_or(|sides| !sides.contains(&places[axis.index]));
    for &axis in axes.iter().filter(is_gathered) {
        x = match &filter {
            None => pick(b, &x, places[axis.index], nearest(axis))?,
            Some(filter) => filter.apply(b, &x, places[axis.index], &axis, positions(axis))?,
        };
    }
    if let Some(sides) = picture {
        let windows = |place: usize| match (axes.iter().find(|axis| places[axis.index] == place), &filter) {
            (None, _) => (0..x.dims[place]).map(|at| (at, vec![1.0])).collect(),
            (Some(&axis), None) => nearest(axis).map(|at| (at as usize, vec![1.0])).collect(),
            (Some(axis), Some(filter)) => positions(*axis).map(|at| filter.window(axis, at)).collect(),
        };
        x = blend_sides(b, &x, sides, sides.map(windows))?;
    }
    x = restore_type(b, &x, input.dtype)?;
    for &axis in axes.iter().filter(|_| crops) {
        let inside = positions(axis).map(|at| f64::from((0.0..=axis.last()).contains(&at)));
        let inside = along(b, DType::Bool, &x, places[axis.index], inside)?;
        let outside = b.literal(x.dtype, &[], [c.node.float_or("extrapolation_value", 0.0)?])?;
        x = b.map([&inside, &x, &outside], |e, args| e.apply(Op::Select, args))?;
    }
    one(x.permute(&places))
}

/// The neighbouring axes of `x` that a Resample would do faster than gathers, which pick single elements slowly.
fn picture(x: &View, axes: &[Axis], places: &[usize], blends: bool) -> Option<[usize; 2]> {
    let width = axes.iter().map(|axis| places[axis.index]).max()?;
    let (height, channels) = (width.checked_sub(1)?, x.dims[width + 1..].iter().product::<usize>());
    let has_both = axes.iter().any(|axis| places[axis.index] == height);
    let mut sizes = axes.iter().map(|axis| axis.to).chain([x.dims[height], x.dims[width]]);
    let fits = exact_type(x.dtype) == DType::F32 && channels <= MAX_CHANNELS && sizes.all(|size| size <= MAX_SIDE);
    (fits && (channels == 1 || (blends && has_both))).then_some([height, width])
}

fn blend_sides(b: &mut Builder, x: &View, [height, width]: [usize; 2], windows: [Vec<Window>; 2]) -> Result<View> {
    let (before, after) = (&x.dims[..height], &x.dims[width + 1..]);
    let dims = [before, &windows.each_ref().map(Vec::len), after].concat();
    let pictures = b.reshape(x, &[before.iter().product(), x.dims[height], x.dims[width], after.iter().product()])?;
    let out = blend(b, &pictures, windows, &row_major(4))?;
    b.reshape(&out, &dims)
}

/// Integers are rounded, and saturate.
fn restore_type(b: &mut Builder, x: &View, dtype: DType) -> Result<View> {
    if dtype.is_float() || x.dtype == dtype {
        return b.cast(x, dtype);
    }
    let (lowest, highest) = Number::limits(dtype);
    b.map([x], |e, [x]| {
        let whole = e.apply(Op::Round, [x]);
        let raised = e.apply_constant(Op::Max, whole, lowest.to_f64());
        let bounded = e.apply_constant(Op::Min, raised, highest.to_f64());
        e.cast(bounded, dtype)
    })
}

/// One copy from a view that has an axis of stride 0 after each that grows.
fn repeat(b: &mut Builder, x: &View, dims: &[usize]) -> Result<View> {
    if x.dims[..] == *dims {
        return Ok(x.clone());
    }
    let growing = (0..x.rank()).rev().filter(|&axis| dims[axis] != x.dims[axis]);
    let repeated = growing.fold(x.clone(), |view, axis| view.insert_axis(axis + 1, dims[axis] / x.dims[axis]));
    let out = b.temporary(x.dtype, dims, &layout_of(x))?;
    let split = out.reshape(&repeated.dims).expect("any axis can be split");
    b.emit(&out, [b.copy_kernel(repeated, split)])?;
    Ok(out)
}

/// Constants that run along `axis` of a tensor with the rank of `x`.
fn along(
    b: &mut Builder,
    dtype: DType,
    x: &View,
    axis: usize,
    values: impl ExactSizeIterator<Item = f64>,
) -> Result<View> {
    let dims: Dims = (0..x.rank()).map(|other| if other == axis { values.len() } else { 1 }).collect();
    b.literal(dtype, &dims, values)
}

fn pick(b: &mut Builder, x: &View, axis: usize, indices: impl ExactSizeIterator<Item = f64>) -> Result<View> {
    let data = x.move_axis(axis, x.rank() - 1).insert_axis(axis, indices.len());
    let dims = Dims::from_slice(&data.dims[..x.rank()]);
    let indices = broadcast(&along(b, DType::I32, x, axis, indices)?, &dims)?;
    b.compute(Body::Gather { data, indices }, &dims)
}

/// The linear and cubic modes.
struct Filter {
    /// `cubic_coeff_a`, if it is cubic.
    cubic: Option<f64>,
    antialias: bool,
    exclude_outside: bool,
}

impl Filter {
    fn of(c: Call, dtype: DType) -> Result<Option<Self>> {
        let cubic = match c.node.text("mode")?.unwrap_or("nearest") {
            "nearest" => return Ok(None),
            "linear" => None,
            "cubic" => Some(c.node.float_or("cubic_coeff_a", -0.75)?),
            other => return Err(error!(InvalidModel, "mode {other:?} is unknown")),
        };
        if dtype == DType::Bool {
            return Err(error!(NotImplemented, "only mode \"nearest\" is supported for {dtype}"));
        }
        let (antialias, exclude_outside) = (c.node.flag("antialias", false)?, c.node.flag("exclude_outside", false)?);
        Ok(Some(Self { cubic, antialias, exclude_outside }))
    }

    fn at_distance(&self, d: f64) -> f64 {
        match self.cubic {
            None => (1.0 - d).max(0.0),
            Some(a) if d <= 1.0 => ((a + 2.0) * d - (a + 3.0)) * d * d + 1.0,
            Some(a) if d < 2.0 => (((d - 5.0) * d + 8.0) * d - 4.0) * a,
            Some(_) => 0.0,
        }
    }

    fn squeeze(&self, axis: &Axis) -> f64 {
        if self.antialias { (axis.scale.0 / axis.scale.1).min(1.0) } else { 1.0 }
    }

    /// Counted from the input at or before a position.
    fn taps(&self, axis: &Axis) -> impl Iterator<Item = f64> + use<> {
        let reach = (if self.cubic.is_some() { 2.0 } else { 1.0 } / self.squeeze(axis)).ceil() as i64;
        (1 - reach..=reach).map(|tap| tap as f64)
    }

    /// The input that a tap of the position `at` reads, and its weight.
    fn tap(&self, axis: &Axis, at: f64, tap: f64) -> (f64, f64) {
        let (place, input) = (at.floor() + tap, (at.floor() + tap).clamp(0.0, axis.last()));
        let is_excluded = self.exclude_outside && input != place;
        (input, if is_excluded { 0.0 } else { self.at_distance((place - at).abs() * self.squeeze(axis)) })
    }

    fn total(&self, axis: &Axis, at: f64) -> f64 {
        self.taps(axis).map(|tap| self.tap(axis, at, tap).1).sum()
    }

    fn window(&self, axis: &Axis, at: f64) -> Window {
        let (mut first, mut weights, total) = (None, Vec::new(), self.total(axis, at));
        for (input, weight) in self.taps(axis).map(|tap| self.tap(axis, at, tap)) {
            let index = input as usize - *first.get_or_insert(input as usize);
            weights.resize(index + 1, 0.0);
            weights[index] += weight / total;
        }
        (first.expect("there are two taps or more"), weights)
    }

    /// One gather for each tap, which adds its share to those before it.
    fn apply(
        &self,
        b: &mut Builder,
        x: &View,
        place: usize,
        axis: &Axis,
        positions: impl ExactSizeIterator<Item = f64> + Clone,
    ) -> Result<View> {
        // Each tap takes a gather and a product at least.
        Allowance::foresee(self.taps(axis).size_hint().0, 2 * Allowance::STEP_BYTES)?;
        let (dtype, mut sum) = (exact_type(x.dtype), None);
        for tap in self.taps(axis) {
            let picked = pick(b, x, place, positions.clone().map(|at| self.tap(axis, at, tap).0))?;
            let weights = along(b, dtype, x, place, positions.clone().map(|at| self.tap(axis, at, tap).1))?;
            let picked = b.cast(&picked, dtype)?;
            let share = b.map([&picked, &weights], |e, args| e.apply(Op::Mul, args))?;
            sum = Some(match sum {
                Some(sum) => b.map([&share, &sum], |e, args| e.apply(Op::Add, args))?,
                None => share,
            });
        }
        let sum = sum.expect("there are two taps or more");
        if !self.antialias && !self.exclude_outside {
            return Ok(sum);
        }
        let totals = along(b, dtype, x, place, positions.map(|at| self.total(axis, at)))?;
        b.map([&sum, &totals], |e, args| e.apply(Op::Div, args))
    }
}
