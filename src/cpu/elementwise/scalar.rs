//! Arithmetic on one lane.

/// The type of a lane, with the arithmetic of [`Op`](crate::kernel::Op) in a form that compiles to vectors.
pub trait Scalar: Copy + Default + PartialOrd + Send + Sync + 'static {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;

    #[inline(always)]
    fn is_unordered(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if (other > self) | other.is_unordered() { other } else { self }
    }

    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        if (other < self) | other.is_unordered() { other } else { self }
    }
}

macro_rules! scalars {
    ($($type:ty),+: $add:path, $sub:path, $mul:path) => {$(
        impl Scalar for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $add(self, other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                $sub(self, other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                $mul(self, other)
            }
        }
    )+};
}
scalars!(f32, f64: std::ops::Add::add, std::ops::Sub::sub, std::ops::Mul::mul);
scalars!(i32, i64, u64: Self::wrapping_add, Self::wrapping_sub, Self::wrapping_mul);
