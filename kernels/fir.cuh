// Direct convolution from shared memory. The twin of src/engine/fir.rs.
#pragma once
#include "common.cuh"

namespace fir {

// Adds four taps' share of four frames. `a` and `b` are eight samples in a row.
__device__ inline void add_quad(float4& sum, float4 taps, float4 a, float4 b) {
  sum.x = fmaf(taps.w, a.w, fmaf(taps.z, a.z, fmaf(taps.y, a.y, fmaf(taps.x, a.x, sum.x))));
  sum.y = fmaf(taps.w, b.x, fmaf(taps.z, a.w, fmaf(taps.y, a.z, fmaf(taps.x, a.y, sum.y))));
  sum.z = fmaf(taps.w, b.y, fmaf(taps.z, b.x, fmaf(taps.y, a.w, fmaf(taps.x, a.z, sum.z))));
  sum.w = fmaf(taps.w, b.z, fmaf(taps.z, b.y, fmaf(taps.y, b.x, fmaf(taps.x, a.w, sum.w))));
}

// sum[n] += reversed[j] signal[n + j] over 4 × `quads` taps, for a lane's four frames.
// The lanes share the taps and read neighbouring samples, so no load has a bank conflict.
__device__ inline void add(float4& sum, const float4* reversed, const float4* signal, int quads) {
  float4 a = signal[0];
#pragma unroll 8
  for (int q = 0; q < quads; ++q) {
    const float4 b = signal[q + 1];
    add_quad(sum, reversed[q], a, b);
    a = b;
  }
}

}  // namespace fir
