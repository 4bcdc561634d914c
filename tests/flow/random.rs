//! Random graphs give the same results with the optimiser on, with it off, and on each back end.

use fastrand::Rng;
use tachy::{ExecutorOptions, Input, StepReport, Tensor};

use crate::common::{Model, assert_close, cpu, handles, random};
use crate::{model, predict};

/// A node that reads `a` and perhaps `b`, which may well not fit them.
fn plain_node(rng: &mut Rng, a: &str, b: &str, dims: &[usize]) -> String {
    let (axis, n) = (rng.usize(..dims.len().max(1)), rng.usize(1..5));
    let size = |axis: usize| dims.get(axis).copied().unwrap_or(1);
    let mut order: Vec<_> = (0..dims.len()).collect();
    rng.shuffle(&mut order);
    let list = |values: &[usize]| format!("{values:?}").replace(' ', "");
    let (weights, channels) = ("{0.5,-0.25,0.125,-0.5,0.25}", size(1));
    match rng.usize(..23) {
        0..=3 => format!("{} {a} {b}", ["Add", "Sub", "Mul", "Max"][n - 1]),
        4 | 5 => format!("{} {a}", ["Relu", "Tanh", "Neg", "Identity"][n - 1]),
        6 => format!("Add {a} f32{}{weights}", list(&dims[axis.min(dims.len())..])),
        7 | 8 => format!("Transpose {a} perm={}", list(&order)),
        9 => format!("Reshape {a} {}", list(&order.iter().map(|&axis| dims[axis]).collect::<Vec<_>>())),
        10 => format!("Reshape {a} [{n},-1,1]"),
        11 => format!("Slice {a} [{}] [9] [{axis}] [{}]", n - 1, rng.usize(1..3)),
        12 => format!("Slice {a} [-1] [-9] [{axis}] [-1]"),
        13 => format!("Expand {a} [{n},1,1]"),
        14 => format!("Concat {a} {b} axis={axis}"),
        15 => format!("MatMul {a} {b}"),
        16 => format!("MatMul {a} f32[{},{n}]{weights}", size(dims.len().wrapping_sub(1))),
        17 => format!("Conv {a} f32[{channels},{channels},{n},1]{weights} auto_pad=SAME_UPPER"),
        18 => format!("Conv {a} f32[{channels},1,2,2]{weights} f32[{channels}] group={channels} pads=[1,0,0,1]"),
        19 => format!("ReduceSum {a} [{axis}]"),
        20 => format!("Softmax {a} axis={axis}"),
        21 => format!("Slice {a} [0] [0] [{axis}]"),
        _ => format!("Gather {a} [-1,0] axis={axis}"),
    }
}

/// Nodes that end in the tensor `name`. They read `a`, which has `dims`, and perhaps `b`.
fn nodes(rng: &mut Rng, name: &str, [a, b]: [&str; 2], dims: &[usize], depth: usize) -> String {
    let (axis, turns, kind) =
        (rng.usize(..dims.len().max(1)), rng.usize(..4), rng.usize(..if depth < 2 { 24 } else { 1 }));
    let inner = |rng: &mut Rng, suffix: &str, a: &str, dims: &[usize]| {
        format!("{name}{suffix} | {}", nodes(rng, &format!("{name}{suffix}"), [a, b], dims, depth + 1))
    };
    // Conditions read the input, which every back end has to the bit.
    let computed = format!("{name}m = ReduceMax x keepdims=0; {name}c = Less {name}m 0.{}", rng.usize(80..99));
    let (carried, row) = (format!("{name}a"), [&dims[..axis], dims.get(axis + 1..).unwrap_or_default()].concat());
    match kind {
        1 | 2 => {
            let known = format!("{name}m = Size {a}; {name}c = Less {name}m 12");
            let (first, second) = (inner(rng, "t", a, dims), inner(rng, "e", a, dims));
            let condition = if kind == 1 { computed } else { known };
            format!("{condition}; {name} = If {name}c then_branch=(-> {first}) else_branch=(-> {second})")
        }
        3 => format!("{name} = Loop {turns} _ {a} body=(i c {carried} -> c {})", inner(rng, "n", &carried, dims)),
        4 => {
            let body = inner(rng, "n", &carried, dims);
            format!("{computed}; _ {name} = Loop {} _ {a} body=(i c {carried} -> {name}c {name}n {body})", turns + 1)
        }
        5 => {
            let settings = format!("num_scan_inputs=1 scan_input_axes=[{axis}] scan_input_directions=[{}]", turns % 2);
            format!("{name} = Scan {a} {settings} body=({carried} -> {})", inner(rng, "n", &carried, &row))
        }
        6 => format!(
            "{name}s = SplitToSequence {a} axis={axis} keepdims=0; {name}l = SequenceMap {name}s body=({carried} -> {});
            {name} = ConcatFromSequence {name}l axis=-1 new_axis=1",
            inner(rng, "n", &carried, &row)
        ),
        7 => format!(
            "{name}f = Reshape x [-1]; {name}s = Slice {name}f [0] [{}]; {name}c = Less {name}s 0.3;
            {name} = Compress {a} {name}c axis={axis}",
            dims.get(axis).unwrap_or(&1)
        ),
        _ => format!("{name} = {}", plain_node(rng, a, b, dims)),
    }
}

fn run_plainly(model: &Model, x: &Tensor) -> tachy::Result<Vec<Tensor>> {
    let options = ExecutorOptions { optimize: false, ..Default::default() };
    Ok(model.executor(&cpu(), &options)?.predict(&[x.into()])?.outputs)
}

/// A graph that can run on `x`. One of its outputs is any of its tensors.
fn random_graph(rng: &mut Rng, x: &Tensor, has_flow: bool) -> String {
    let (mut values, mut text) = (vec![("x".to_owned(), x.dims().to_vec())], String::new());
    while values.len() < 12 {
        let recent = values.len().saturating_sub(2);
        let ((a, dims), (b, _)) = (&values[rng.usize(recent..values.len())], &values[rng.usize(..values.len())]);
        let name = format!("t{}", values.len());
        let longer = format!("{text}{};", nodes(rng, &name, [a, b], dims, if has_flow { 0 } else { 2 }));
        // Empty tensors breed, so most are passed over.
        let is_welcome =
            |made: &Tensor| made.bytes().len() < 1 << 14 && (!made.bytes().is_empty() || rng.usize(..4) == 0);
        let made = run_plainly(&model(&format!("x -> {name} | {longer}")), x).map(|mut outputs| outputs.remove(0));
        if let Some(made) = made.ok().filter(is_welcome) {
            values.push((name, made.dims().to_vec()));
            text = longer;
        }
    }
    format!("x -> t11 t10 t{} | {text}", rng.usize(1..12))
}

#[test]
fn random_graphs_give_the_same_results_everywhere() {
    let (mut in_segments, mut with_empty_output) = (0, 0);
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        let dims: Vec<_> = (0..rng.usize(2..=5).min(4)).map(|_| rng.usize(1..5)).collect();
        let inputs = [random(&dims, seed), random(&dims, !seed)];
        let text = random_graph(&mut rng, &inputs[0], seed % 2 == 1);
        let (model, subject) = (model(&text), format!("seed {seed}, {dims:?}: {text}"));
        // Vulkan compiles new shaders for each graph, so it takes only a few.
        for handle in if seed < 24 { handles() } else { vec![cpu()] } {
            let mut executor = model.executor(&handle, &ExecutorOptions::default()).expect(&subject);
            // Other values may take other branches through the same plans, or may not fit them.
            for x in inputs.iter().chain(&inputs[..1]) {
                let (found, expected) = (predict(&mut executor, std::slice::from_ref(x)), run_plainly(&model, x));
                assert_eq!(found.is_ok(), expected.is_ok(), "{subject}\n{found:?}\n{expected:?}");
                for (found, expected) in found.iter().flatten().zip(expected.iter().flatten()) {
                    assert_close(found, expected, 1e-3, &format!("on {}: {subject}", handle.device().name));
                }
            }
            let plan = executor.plan(&[Input::from(&inputs[0])]).expect(&subject);
            in_segments += usize::from(plan.steps.iter().any(|step| step.strategy == StepReport::HOST));
            with_empty_output += usize::from(plan.outputs.iter().any(|(_, dims)| dims.contains(&0)));
        }
    }
    assert!(in_segments > 100 && with_empty_output > 50, "{in_segments}, {with_empty_output}");
}
