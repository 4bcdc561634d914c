//! Convolutions with few channels to a group, for which the CPU has kernels of their own.

use tachy::{ExecutorOptions, Tensor};

use crate::common::{Model, assert_close, cpu, open, random};

struct Layer {
    groups: usize,
    stride: usize,
    pad: usize,
    weights: Tensor,
}

impl Layer {
    fn model(&self) -> Model {
        let Self { groups, stride, pad, weights } = self;
        let attributes = format!("group={groups} strides=[{stride},{stride}] pads=[{pad},{pad},{pad},{pad}]");
        let nodes = format!("n = Neg x; c = Conv n w {attributes}; r = Neg c; y = Transpose r perm=[0,2,3,1]");
        Model::new(17).inputs("x").nodes(&nodes).outputs("y").weight("w", weights)
    }

    fn expected(&self, x: &Tensor) -> Tensor {
        let (&[batch, channels, height, width], &[outputs, inputs, taps, _]) = (x.dims(), self.weights.dims()) else {
            unreachable!()
        };
        let [down, across] = [height, width].map(|size| (size + 2 * self.pad - taps) / self.stride + 1);
        let (x, weights) = (x.values::<f32>().unwrap(), self.weights.values::<f32>().unwrap());
        let sum = |at: usize| {
            let (output, pixel) = (at % outputs, at / outputs);
            let term = |k: usize| {
                let row = (pixel / across % down * self.stride + k / taps % taps).checked_sub(self.pad)?;
                let column = (pixel % across * self.stride + k % taps).checked_sub(self.pad)?;
                let plane =
                    pixel / (across * down) * channels + output / (outputs / self.groups) * inputs + k / (taps * taps);
                let value = (row < height && column < width).then(|| x[(plane * height + row) * width + column])?;
                Some(f64::from(value) * f64::from(weights[output * inputs * taps * taps + k]))
            };
            (0..inputs * taps * taps).filter_map(term).sum::<f64>() as f32
        };
        let dims = [batch, down, across, outputs];
        Tensor::from_slice(&dims, &Vec::from_iter((0..dims.iter().product()).map(sum))).unwrap()
    }
}

#[test]
fn any_size_gives_the_plain_sums_whatever_the_threads_and_bands() {
    let mut rng = fastrand::Rng::with_seed(1);
    for turn in 0..90 {
        let (groups, inputs, outputs) = match turn % 3 {
            0 => (rng.usize(2..70), 1, 1),
            1 => (1, rng.usize(1..3), rng.usize(1..33)),
            _ => (rng.usize(2..20), rng.usize(2..9), rng.usize(1..9)),
        };
        let taps = rng.choice([3, 3, 5]).unwrap();
        let weights = random(&[groups * outputs, inputs, taps, taps], turn);
        let layer = Layer { groups, stride: rng.usize(1..3), pad: rng.usize(..3), weights };
        let x = random(&[rng.usize(1..3), groups * inputs, rng.usize(5..24), rng.usize(5..45)], 100 + turn);
        let subject = format!("{:?} in {groups} groups on {:?}", layer.weights.dims(), x.dims());
        let got = layer.model().run(&cpu(), std::slice::from_ref(&x)).unwrap().remove(0);
        assert_close(&got, &layer.expected(&x), 1e-4, &subject);
        for (threads, band_bytes) in [(1, Some(1024)), (7, None)] {
            let options = ExecutorOptions { band_bytes, ..Default::default() };
            let mut executor = layer.model().executor(&open("cpu", threads).unwrap(), &options).unwrap();
            let other = executor.predict(&[(&x).into()]).unwrap().outputs.remove(0);
            assert!(other.bytes() == got.bytes(), "{threads} threads change {subject}");
        }
    }
}

#[test]
fn a_nan_stays_in_its_group() {
    let layer = Layer { groups: 6, stride: 1, pad: 1, weights: random(&[24, 2, 3, 3], 1) };
    let mut values = vec![1.0; 12 * 81];
    values[2 * 81..3 * 81].fill(f32::NAN);
    let got = layer.model().run(&cpu(), &[Tensor::from_slice(&[1, 12, 9, 9], &values).unwrap()]).unwrap();
    for (at, value) in got[0].values::<f32>().unwrap().iter().enumerate() {
        assert_eq!(value.is_nan(), at % 24 / 4 == 1, "channel {}", at % 24);
    }
}
