// One mode as a complex number that turns and shrinks. The twin of src/engine/resonance/phasor.rs.
#pragma once
#include "common.cuh"

namespace resonance {

__device__ inline float2 times(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

// e^exponent - 1.
__device__ inline float2 growth(float2 exponent) {
  constexpr float TERMS[] = {1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1, 0};
  const float2 part = {0.125f * exponent.x, 0.125f * exponent.y};
  float2 sum = {1.0f / 720, 0};
#pragma unroll
  for (int k = 0; k < 6; ++k) sum = times(sum, part), sum.x += TERMS[k];
#pragma unroll
  for (int k = 0; k < 3; ++k) sum = times(sum, {sum.x + 2, sum.y});
  return sum;
}

__device__ inline float2 advance(float2 z, float2 growth, float2 input, float force) {
  return {fmaf(-growth.y, z.y, fmaf(growth.x, z.x, fmaf(input.x, force, z.x))), fmaf(growth.y, z.x, fmaf(growth.x, z.y, fmaf(input.y, force, z.y)))};
}

}  // namespace resonance
