//! Small networks with seeded weights, spelled as exporters spell them.

use super::Subject;
use crate::executor::{AttributeValue, ProgramBuilder};
use crate::handle::Handle;
use crate::program::Dim;
use crate::tensor::{DType, Tensor};
use AttributeValue::{Int, Ints};

struct Network {
    builder: ProgramBuilder,
    inputs: Vec<Tensor>,
    rng: fastrand::Rng,
    constants: usize,
}

impl Network {
    fn new(opset: i64) -> Self {
        Self {
            builder: ProgramBuilder::new(opset).unwrap(),
            inputs: Vec::new(),
            rng: fastrand::Rng::with_seed(1),
            constants: 0,
        }
    }

    fn noise(&mut self, dims: &[usize], centre: f32, reach: f32) -> Tensor {
        let values = (0..dims.iter().product::<usize>()).map(|_| centre + reach * (2.0 * self.rng.f32() - 1.0));
        Tensor::from_slice(dims, &Vec::from_iter(values)).unwrap()
    }

    fn input(&mut self, name: &str, values: Tensor) -> String {
        self.builder
            .input(name, values.dtype(), &Vec::from_iter(values.dims().iter().copied().map(Dim::Fixed)))
            .unwrap();
        self.inputs.push(values);
        name.into()
    }

    fn constant(&mut self, values: Tensor) -> String {
        self.constants += 1;
        let name = format!("constant{}", self.constants);
        self.builder.constant(&name, &values).map(|()| name).unwrap()
    }

    fn weights(&mut self, dims: &[usize], centre: f32, reach: f32) -> String {
        let values = self.noise(dims, centre, reach);
        self.constant(values)
    }

    fn ints(&mut self, values: &[i64]) -> String {
        self.constant(Tensor::from_slice(&[values.len()], values).unwrap())
    }

    fn node(&mut self, name: &str, op_type: &str, inputs: &[&str], attributes: &[(&str, AttributeValue)]) -> String {
        self.builder.node(op_type, inputs, &[name], attributes).map(|()| name.into()).unwrap()
    }

    fn with_scalar(&mut self, name: &str, op_type: &str, x: &str, value: f32) -> String {
        let scalar = self.weights(&[], value, 0.0);
        self.node(name, op_type, &[x, &scalar], &[])
    }

    /// With a batch norm after it.
    fn conv(&mut self, name: &str, x: &str, [outputs, inputs, taps]: [usize; 3], group: i64, stride: i64) -> String {
        let weights = self.weights(&[outputs, inputs, taps, taps], 0.0, 2.0 / (taps as f32 * (inputs as f32).sqrt()));
        let settings = [("group", Int(group)), ("pads", Ints(&[taps as i64 / 2; 4])), ("strides", Ints(&[stride; 2]))];
        self.node(name, "Conv", &[x, &weights], &settings);
        let [scale, bias, mean, variance] = [1.0, 0.1, 0.0, 1.0].map(|centre| self.weights(&[outputs], centre, 0.2));
        self.node(&format!("{name}.norm"), "BatchNormalization", &[name, &scale, &bias, &mean, &variance], &[])
    }

    fn linear(&mut self, name: &str, x: &str, [inputs, outputs]: [usize; 2]) -> String {
        let (weights, bias) =
            (self.weights(&[inputs, outputs], 0.0, 2.0 / (inputs as f32).sqrt()), self.weights(&[outputs], 0.0, 0.2));
        self.node(name, "MatMul", &[x, &weights], &[]);
        self.node(&format!("{name}.biased"), "Add", &[name, &bias], &[])
    }

    fn layer_norm(&mut self, name: &str, x: &str, width: usize) -> String {
        let (part, axes) = (|part: &str| format!("{name}.{part}"), [("axes", Ints(&[-1]))]);
        let mean = self.node(&part("mean"), "ReduceMean", &[x], &axes);
        let centred = self.node(&part("centred"), "Sub", &[x, &mean], &[]);
        let square = self.with_scalar(&part("square"), "Pow", &centred, 2.0);
        let variance = self.node(&part("variance"), "ReduceMean", &[&square], &axes);
        let padded = self.with_scalar(&part("padded"), "Add", &variance, 1e-5);
        let root = self.node(&part("root"), "Sqrt", &[&padded], &[]);
        let (standard, scale) =
            (self.node(&part("standard"), "Div", &[&centred, &root], &[]), self.weights(&[width], 1.0, 0.2));
        self.node(name, "Mul", &[&standard, &scale], &[])
    }

    fn finish(mut self, handle: &Handle, outputs: &[&str]) -> Subject {
        outputs.iter().for_each(|name| self.builder.output(name).unwrap());
        Subject { program: self.builder.build(handle).unwrap(), inputs: self.inputs }
    }
}

pub fn convolutional(handle: &Handle) -> Subject {
    let mut n = Network::new(17);
    let pixels = n.noise(&[1, 3, 12, 12], 0.0, 1.0);
    let x = n.input("pixels", pixels);
    let x = n.conv("stem", &x, [20, 3, 3], 1, 1);
    let x = n.node("stem.relu", "Relu", &[&x], &[]);
    let stem = n.node("pool", "MaxPool", &[&x], &[("kernel_shape", Ints(&[2, 2])), ("strides", Ints(&[2, 2]))]);
    let mut x = stem.clone();
    for block in 0..3 {
        let part = |part: &str| format!("block{block}.{part}");
        let y = n.conv(&part("widen"), &x, [36, 20, 1], 1, 1);
        let y = n.node(&part("swish"), "HardSwish", &[&y], &[]);
        let y = n.conv(&part("depthwise"), &y, [36, 1, 3], 36, 1);
        let gate = n.node(&part("squeeze"), "GlobalAveragePool", &[&y], &[]);
        let gate = n.conv(&part("excite"), &gate, [36, 36, 1], 1, 1);
        let gate = n.node(&part("gate"), "Sigmoid", &[&gate], &[]);
        let y = n.node(&part("gated"), "Mul", &[&y, &gate], &[]);
        let y = n.conv(&part("narrow"), &y, [20, 18, 3], 2, 1);
        x = n.node(&part("sum"), "Add", &[&y, &x], &[]);
    }
    let x = n.node("joined", "Concat", &[&x, &stem], &[("axis", Int(1))]);
    let x = n.conv("down", &x, [8, 40, 3], 1, 2);
    let x = n.node("flat", "Flatten", &[&x], &[]);
    let (weights, bias) = (n.weights(&[10, 72], 0.0, 0.1), n.weights(&[10], 0.0, 0.2));
    let x = n.node("logits", "Gemm", &[&x, &weights, &bias], &[("transB", Int(1))]);
    let scores = n.node("scores", "Softmax", &[&x], &[]);
    n.finish(handle, &[&scores, &stem])
}

pub fn transformer(handle: &Handle) -> Subject {
    let mut n = Network::new(13);
    let ids = n.input("ids", Tensor::from_slice(&[2, 5], &[3i64, 1, 4, 1, 5, 9, 2, 6, 0, 0]).unwrap());
    let mask = n.input(
        "mask",
        Tensor::from_slice(&[2, 1, 1, 5], &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, f32::MIN, f32::MIN]).unwrap(),
    );
    let table = n.weights(&[10, 24], 0.0, 1.0);
    let mut x = n.node("embedded", "Gather", &[&table, &ids], &[]);
    for layer in 0..3 {
        let part = |part: &str| format!("layer{layer}.{part}");
        let normal = n.layer_norm(&part("norm"), &x, 24);
        let (all, names) = (n.linear(&part("qkv"), &normal, [24, 72]), ["q", "k", "v"].map(part));
        n.builder.node("Split", &[&all], &names.each_ref().map(String::as_str), &[("axis", Int(2))]).unwrap();
        let [q, k, v] = [(0, [0, 2, 1, 3]), (1, [0, 2, 3, 1]), (2, [0, 2, 1, 3])].map(|(index, perm)| {
            let (name, shape) = (&names[index], n.ints(&[0, 0, 3, 8]));
            let heads = n.node(&format!("{name}.heads"), "Reshape", &[name, &shape], &[]);
            n.node(&format!("{name}.turned"), "Transpose", &[&heads], &[("perm", Ints(&perm))])
        });
        let y = n.node(&part("scores"), "MatMul", &[&q, &k], &[]);
        let y = n.with_scalar(&part("scaled"), "Mul", &y, 0.35);
        let y = n.node(&part("masked"), "Add", &[&y, &mask], &[]);
        let y = n.node(&part("attention"), "Softmax", &[&y], &[]);
        let y = n.node(&part("context"), "MatMul", &[&y, &v], &[]);
        let y = n.node(&part("turned"), "Transpose", &[&y], &[("perm", Ints(&[0, 2, 1, 3]))]);
        let shape = n.node(&part("shape"), "Shape", &[&x], &[]);
        let y = n.node(&part("merged"), "Reshape", &[&y, &shape], &[]);
        let y = n.linear(&part("project"), &y, [24, 24]);
        x = n.node(&part("attended"), "Add", &[&y, &x], &[]);
        let y = n.layer_norm(&part("norm2"), &x, 24);
        let y = n.linear(&part("widen"), &y, [24, 50]);
        let gate = n.with_scalar(&part("argument"), "Div", &y, std::f32::consts::SQRT_2);
        let gate = n.node(&part("erf"), "Erf", &[&gate], &[]);
        let gate = n.with_scalar(&part("gate"), "Add", &gate, 1.0);
        let y = n.node(&part("gated"), "Mul", &[&y, &gate], &[]);
        let y = n.with_scalar(&part("gelu"), "Mul", &y, 0.5);
        let y = n.linear(&part("narrow"), &y, [50, 24]);
        x = n.node(&part("out"), "Add", &[&y, &x], &[]);
    }
    let x = n.layer_norm("final", &x, 24);
    let logits = n.linear("logits", &x, [24, 10]);
    n.finish(handle, &[&logits])
}

/// Sums that cancel and feed steep functions, integers and booleans, and outputs that no node computes.
pub fn awkward(handle: &Handle) -> Subject {
    let mut n = Network::new(18);
    let values = n.noise(&[7, 600], 1000.0, 1.0);
    let x = n.input("x", values);
    let weights = n.weights(&[600, 9], 0.0, 1.0);
    let y = n.node("product", "MatMul", &[&x, &weights], &[]);
    let y = n.with_scalar("steep", "Mul", &y, 100.0);
    let waves = n.node("waves", "Sin", &[&y], &[]);
    let whole = n.node("whole", "Floor", &[&y], &[]);
    let axes = n.ints(&[1]);
    let mean = n.node("mean", "ReduceMean", &[&x, &axes], &[]);
    let centred = n.node("centred", "Sub", &[&x, &mean], &[]);
    let nothing = n.node("nothing", "ReduceSum", &[&centred, &axes], &[("keepdims", Int(0))]);
    let positive = n.with_scalar("positive", "Greater", &nothing, 0.0);
    let best = n.node("best", "ArgMax", &[&centred], &[("axis", Int(1))]);
    let half = n.node("half", "Cast", &[&centred], &[("to", Int(10))]);
    let turned = n.node("turned", "Transpose", &[&half], &[]);
    n.finish(handle, &[&waves, &whole, &positive, &best, &turned, &x, &axes])
}

pub fn one_convolution(handle: &Handle, dtype: DType) -> Subject {
    let mut n = Network::new(17);
    let [pixels, weights] = [[1, 6, 5, 4], [38, 3, 3, 2]].map(|dims| n.noise(&dims, 0.0, 1.0).cast(dtype).unwrap());
    let (x, weights) = (n.input("x", pixels), n.constant(weights));
    let y = n.node("y", "Conv", &[&x, &weights], &[("group", Int(2))]);
    n.finish(handle, &[&y])
}

/// For Winograd's method and for bands. Most pixels are black, and a few of the others are very bright.
pub fn unet(handle: &Handle) -> Subject {
    let mut n = Network::new(17);
    let pixel = |rng: &mut fastrand::Rng| if rng.u8(..) < 20 { 1e4f32.powf(rng.f32()) } else { 0.0 };
    let pixels = Vec::from_iter((0..9 * 96 * 16).map(|_| pixel(&mut n.rng)));
    let x = n.input("pixels", Tensor::from_slice(&[1, 9, 96, 16], &pixels).unwrap());
    let layer = |n: &mut Network, name: &str, x: &str, [outputs, inputs]: [usize; 2]| {
        let y = n.conv(name, x, [outputs, inputs, 3], 1, 1);
        n.node(&format!("{name}.relu"), "Relu", &[&y], &[])
    };
    let skip = layer(&mut n, "first", &x, [32, 9]);
    let y = layer(&mut n, "second", &skip, [32, 32]);
    let y = n.node("pool", "MaxPool", &[&y], &[("kernel_shape", Ints(&[2, 2])), ("strides", Ints(&[2, 2]))]);
    let y = layer(&mut n, "inner", &y, [32, 32]);
    let scales = n.constant(Tensor::from_slice(&[4], &[1.0f32, 1.0, 2.0, 2.0]).unwrap());
    let y = n.node("up", "Resize", &[&y, "", &scales], &[]);
    let y = n.node("joined", "Concat", &[&y, &skip], &[("axis", Int(1))]);
    let y = layer(&mut n, "merge", &y, [32, 64]);
    let y = n.conv("last", &y, [3, 32, 3], 1, 1);
    n.finish(handle, &[&y])
}
