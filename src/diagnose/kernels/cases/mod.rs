//! The cases, with one generator for each family of kernels.
//!
//! Each distinct kernel costs a Vulkan driver a compilation, so generators deal variations out in turn, from lists of
//! unequal lengths, and leave every combination to other seeds' random cases.

mod attention;
mod chain;
mod epilogue;
mod fft;
mod gather;
mod gemm;
mod linear;
mod map;
mod normalize;
mod quantized;
mod reduce;
mod resample;
mod sample;
mod scan;
mod scatter;
mod sort;
mod window;

use super::case::Recipe;

/// More than the 65,535 workgroups that some devices allow along one axis, and than the 65,535 turns after which some
/// stop a loop.
const MANY: usize = 70_000;

pub fn all() -> Vec<Recipe> {
    let families = [
        map::add,
        reduce::add,
        gemm::add,
        window::add,
        normalize::add,
        gather::add,
        resample::add,
        attention::add,
        fft::add,
        sample::add,
        quantized::add,
        scan::add,
        scatter::add,
        sort::add,
        chain::add,
        linear::add,
    ];
    let mut recipes = Vec::new();
    families.iter().for_each(|add| add(&mut recipes));
    recipes
}

fn in_turn<T: Copy>(options: &[T], turn: usize) -> T {
    options[turn % options.len()]
}
