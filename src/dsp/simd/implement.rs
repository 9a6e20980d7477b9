//! Builds an instruction set's vectors from the operations on one of its registers.

/// Implements [`Simd`](super::Simd) for `$simd`, given its float and integer registers.
///
/// The calling module supplies the registers' operations by name: `add`, `sub`, `mul`, `div`, `sqrt`, `mul_add`,
/// `fast_mul_add`, `wrapping_add`, `wrapping_mul`, `shift_left`, `shift_right`, `shift_right_by`,
/// `shift_right_signed` and `signed_to_float`. If they need instructions that a processor may lack, `$simd` must be
/// private to that module.
macro_rules! implement {
    ($simd:ident, $float:ty, $integer:ty) => {
        impl super::Simd for $simd {
            type F32x8 = F32x8;
            type F32x16 = F32x16;
            type U32x8 = U32x8;
        }

        implement!(@floats F32x8, $float, 8);
        implement!(@floats F32x16, $float, 16);
        implement!(@struct U32x8, $integer, 8);
        implement!(@operator U32x8, Add::add, wrapping_add);
        implement!(@operator U32x8, Mul::mul, wrapping_mul);
        implement!(@operator U32x8, Shr::shr, shift_right_by);

        impl super::Integers for U32x8 {
            type Floats = F32x8;

            implement!(@shift shift_left);
            implement!(@shift shift_right);
            implement!(@shift shift_right_signed);

            #[inline(always)]
            fn signed_to_floats(self) -> F32x8 {
                implement!(@each F32x8, signed_to_float, self)
            }
        }
    };
    (@floats $name:ident, $register:ty, $lanes:literal) => {
        implement!(@struct $name, $register, $lanes);
        implement!(@operator $name, Add::add, add);
        implement!(@operator $name, Sub::sub, sub);
        implement!(@operator $name, Mul::mul, mul);
        implement!(@operator $name, Div::div, div);

        impl From<f32> for $name {
            #[inline(always)]
            fn from(value: f32) -> Self {
                bytemuck::cast([value; $lanes])
            }
        }

        impl super::Number for $name {
            #[inline(always)]
            fn splat(value: f32) -> Self {
                value.into()
            }

            #[inline(always)]
            fn fast_mul_add(self, factor: Self, term: Self) -> Self {
                implement!(@each Self, fast_mul_add, self, factor, term)
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                implement!(@each Self, sqrt, self)
            }
        }

        impl super::Floats<$lanes> for $name {
            #[inline(always)]
            fn mul_add(self, factor: impl Into<Self>, term: impl Into<Self>) -> Self {
                let (factor, term): (Self, Self) = (factor.into(), term.into());
                implement!(@each Self, mul_add, self, factor, term)
            }

            #[inline(always)]
            fn load(values: &[f32; $lanes]) -> Self {
                bytemuck::cast(*values)
            }

            #[inline(always)]
            fn to_array(self) -> [f32; $lanes] {
                bytemuck::cast(self)
            }
        }
    };
    (@struct $name:ident, $register:ty, $lanes:literal) => {
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C, packed(4))]
        pub struct $name([$register; 4 * $lanes / size_of::<$register>()]);
    };
    (@operator $name:ident, $operator:ident::$method:ident, $operation:ident) => {
        impl std::ops::$operator for $name {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                implement!(@each Self, $operation, self, other)
            }
        }
    };
    (@shift $shift:ident) => {
        #[inline(always)]
        fn $shift<const BITS: i32>(self) -> Self {
            implement!(@each Self, $shift::<BITS>, self)
        }
    };
    (@each $result:ty, $operation:expr, $($operand:expr),+) => {{
        let mut result: $result = bytemuck::Zeroable::zeroed();
        let registers = result.0;
        for i in 0..registers.len() {
            #[allow(unused_unsafe, reason = "the portable operations are safe")]
            // SAFETY: a native vector can be named only in a kernel that its own module runs, with its instructions.
            let register = unsafe { $operation($($operand.0[i]),+) };
            result.0[i] = register;
        }
        result
    }};
}

pub(super) use implement;
