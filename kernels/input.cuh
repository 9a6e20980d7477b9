// The live input as one of a voice's sources. The twin of src/engine/input/mod.rs.
#pragma once
#include "common.cuh"

namespace input {

__device__ inline void render(const Inputs& in, Job job, float2* out) {
  const Passage& passage = in.record<Passage>(job);
  for (int n = lane(); n < in.frames; n += WARP) out[n] = {passage.samples[n], passage.samples[n]};
}

}  // namespace input
