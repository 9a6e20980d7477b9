// The live input as one of a voice's sources. The twin of src/engine/input/mod.rs.
#pragma once
#include "common.cuh"

namespace input {

__device__ __noinline__ void render(Inputs in, Job job, float2* out) {
  const Passage& passage = in.record<Passage>(job);
  for (int first = 0, n = lane(); first < in.frames; first += WARP, n += WARP) out[n] = {passage.samples[n], passage.samples[n]};
}

}  // namespace input
