// The swarm: one warp renders one group, the oscillators that share a cycle.
#pragma once
#include "swarm/linear.cuh"
#include "swarm/quintic.cuh"

namespace swarm {

__device__ inline void render(const Inputs& in, CycleStore& store, Job job, float2* out) {
  const Swarm& swarm = in.record<Swarm>(job);
  if (Transition(swarm.transition) == Transition::Morph) {
    const Morph morph = stage_morph(in, store, swarm, job.slice);
    play_linear<true>(swarm, {job.slice, in.frames, {morph.unit * swarm.unison.from.gain, morph.unit * swarm.unison.to.gain}, false}, morph, out);
    return __syncwarp();
  }
  const bool fades = Transition(swarm.transition) == Transition::CrossFade;
  for (int second = 0; second <= fades; ++second) {
    const float unit = fetch_or_stage(in, store, swarm, swarm.shapes[second], job.slice);
    const float2 levels = {second ? 0 : unit * swarm.unison.from.gain, fades && !second ? 0 : unit * swarm.unison.to.gain};
    const Pass pass = {job.slice, in.frames, levels, bool(second)};
    if (Tier(swarm.tier) == Tier::Quintic) play_quintic(swarm, pass, out);
    else play_linear<false>(swarm, pass, {}, out);
    __syncwarp();
  }
}

}  // namespace swarm
