// The interpolator's impulse response. The twin of src/engine/sample/sinc.rs.
#pragma once
#include "common.cuh"

namespace sample {

// `inner` is 1 in the middle and 0 at the ends.
__device__ inline float window(float inner) {
  const float upper = fmaf(fmaf(fmaf(KAISER_6, inner, KAISER_5), inner, KAISER_4), inner, KAISER_3);
  return fmaf(fmaf(fmaf(upper, inner, KAISER_2), inner, KAISER_1), inner, KAISER_0);
}

// The weight of a tap this many zero crossings away.
__device__ inline float weight(float distance) {
  constexpr float WIDTH = ZERO_CROSSINGS;
  const float x = clamp(fabsf(distance), LEAST_DISTANCE, WIDTH);
  const float rounded = x + ROUNDER, rest = x - (rounded - ROUNDER), square = rest * rest;
  const float with_sign = __uint_as_float(__float_as_uint(rest) ^ __float_as_uint(rounded) << 31);
  const float sine = with_sign * fmaf(fmaf(fmaf(SINC_6, square, SINC_4), square, SINC_2), square, 1);
  return __fdividef(sine, x) * window(fmaf(x * x, -1 / (WIDTH * WIDTH), 1));
}

// The same for π times the distance, by the hardware's sine. That is too coarse to be divided by a small number, so it is
// not for the taps in the middle.
__device__ inline float outer_weight(float radians) {
  constexpr float WIDTH = ZERO_CROSSINGS * PI;
  const float x = fminf(fabsf(radians), WIDTH);
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  return __sinf(x) * inverse * window(fmaf(x * x, -1 / (WIDTH * WIDTH), 1));
}

}  // namespace sample
