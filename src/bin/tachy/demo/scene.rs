//! The demo's picture: glossy spheres on a checkered floor, ray-traced, and a noisy copy of it.

use std::f32::consts::TAU;

pub const WIDTH: usize = 400;
pub const HEIGHT: usize = 272;
const NOISE_SIGMA: f32 = 0.12;

/// A point, a direction or a linear colour. y is up and z is away from the eye.
type Vector = [f32; 3];

const EYE: Vector = [0.0, 1.9, -5.6];
const TO_SUN: Vector = [-0.48, 0.64, -0.6];
const HAZE: Vector = [0.92, 0.8, 0.68];

/// It rests on the floor.
struct Sphere {
    x: f32,
    z: f32,
    radius: f32,
    colour: Vector,
}

const SPHERES: [Sphere; 5] = [
    Sphere { x: 0.0, z: 0.6, radius: 1.15, colour: [0.85, 0.07, 0.05] },
    Sphere { x: -1.85, z: -0.4, radius: 0.75, colour: [0.03, 0.25, 0.85] },
    Sphere { x: 1.7, z: -0.6, radius: 0.65, colour: [0.95, 0.58, 0.03] },
    Sphere { x: -0.4, z: -1.6, radius: 0.36, colour: [0.04, 0.6, 0.25] },
    Sphere { x: 3.0, z: 3.4, radius: 0.9, colour: [0.4, 0.12, 0.7] },
];

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn along(start: Vector, direction: Vector, distance: f32) -> Vector {
    [0, 1, 2].map(|axis| start[axis] + direction[axis] * distance)
}

fn mix(a: Vector, b: Vector, share_of_b: f32) -> Vector {
    along(a, along(b, a, -1.0), share_of_b)
}

fn unit(vector: Vector) -> Vector {
    vector.map(|part| part / dot(vector, vector).sqrt())
}

impl Sphere {
    fn offset(&self, point: Vector) -> Vector {
        along(point, [self.x, self.radius, self.z], -1.0)
    }

    fn distance(&self, origin: Vector, direction: Vector) -> Option<f32> {
        let offset = self.offset(origin);
        let closest = -dot(offset, direction);
        let distance = closest - (closest * closest - dot(offset, offset) + self.radius * self.radius).sqrt();
        // A miss gives NaN, which fails the comparison.
        (distance > 1e-3).then_some(distance)
    }

    /// How much sunlight passes it on the way to `point`. The shadow's edge softens with distance.
    fn lets_through(&self, point: Vector) -> f32 {
        let offset = self.offset(point);
        let closest = -dot(offset, TO_SUN);
        let gap = (dot(offset, offset) - closest * closest).max(0.0).sqrt() - self.radius;
        if closest > 0.0 { (0.5 + 5.0 * gap / closest).clamp(0.0, 1.0) } else { 1.0 }
    }
}

fn trace(origin: Vector, direction: Vector, bounces: u32) -> Vector {
    let hits = SPHERES.iter().filter_map(|sphere| Some((sphere.distance(origin, direction)?, Some(sphere))));
    let floor = (direction[1] < 0.0).then(|| (-origin[1] / direction[1], None));
    let Some((distance, sphere)) = hits.chain(floor).min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return mix([0.1, 0.3, 0.75], HAZE, (-7.0 * direction[1]).exp());
    };
    let point = along(origin, direction, distance);
    let (normal, colour) = match sphere {
        Some(sphere) => (unit(sphere.offset(point)), sphere.colour),
        None => {
            let tile = (0.7 * (point[0] + point[2])).floor() + (0.7 * (point[0] - point[2])).floor();
            ([0.0, 1.0, 0.0], if tile % 2.0 == 0.0 { [0.85, 0.82, 0.75] } else { [0.1, 0.13, 0.18] })
        }
    };
    let sun: f32 = SPHERES.iter().map(|sphere| sphere.lets_through(point)).product();
    let mut light = colour.map(|part| part * (0.22 + 0.95 * sun * dot(normal, TO_SUN).max(0.0)));
    let facing = -dot(direction, normal);
    let mirrored = along(direction, normal, 2.0 * facing);
    if bounces > 0 {
        light = mix(light, trace(point, mirrored, bounces - 1), 0.09 + 0.4 * (1.0 - facing).powi(5));
    }
    light = along(light, [1.0; 3], sun * dot(mirrored, TO_SUN).max(0.0).powi(70));
    mix(HAZE, light, (-(distance / 24.0).powi(2)).exp())
}

fn pixel(x: usize, y: usize) -> Vector {
    let sample = |sum, [dx, dy]: [f32; 2]| {
        let [right, down] = [x as f32 + dx - WIDTH as f32 / 2.0, y as f32 + dy - HEIGHT as f32 / 4.5];
        along(sum, trace(EYE, unit([right, -down, 0.92 * WIDTH as f32]), 2), 0.25)
    };
    let light = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]].into_iter().fold([0.0; 3], sample);
    light.map(|part| part.clamp(0.0, 1.0).powf(1.0 / 2.2))
}

/// Planes of red, green and blue, from 0 to 1.
pub fn render() -> Vec<f32> {
    let pixels: Vec<_> = (0..WIDTH * HEIGHT).map(|index| pixel(index % WIDTH, index / WIDTH)).collect();
    (0..3).flat_map(|channel| pixels.iter().map(move |pixel| pixel[channel])).collect()
}

/// Adds seeded Gaussian noise, by the Box-Muller transform.
pub fn add_noise(picture: &[f32]) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut gaussian = || (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (TAU * rng.f32()).cos();
    picture.iter().map(|value| (value + NOISE_SIGMA * gaussian()).clamp(0.0, 1.0)).collect()
}
