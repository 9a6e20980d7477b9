// The swarm: one warp renders one section, the oscillators that share a cycle.
//
// Lanes are samples, so nothing is summed across the warp until the end. The lanes take turns at being
// oscillators: each derives one, and then the whole warp plays those 32.
#pragma once
#include "swarm/player.cuh"
#include "swarm/stage.cuh"

namespace swarm {

struct Workspace {
  Cycle cycle;
  uint4 phases[WARP];
  float4 gains[WARP];
};

// Adds a section to `out`. LANES lanes share an oscillator and take SPAN samples each.
template <Tier TIER, int LANES, int SPAN>
__device__ __noinline__ void play(const Swarm& any_swarm, uint32_t section, int frames, float2 weights, float2* any_out, bool add) {
  constexpr int ABREAST = WARP / LANES;
  const Swarm& swarm = *Inputs::in_global(&any_swarm);
  float2* out = Inputs::in_global(any_out);
  Workspace& work = warp_arena<Workspace>();
  const uint32_t sections = swarm.sections, sounding = max(swarm.from.sounding, swarm.to.sounding);
  const int members = (sounding + sections - 1 - section) / sections, first_frame = lane() % LANES;
  float4 sum[SPAN] = {};  // z and w gather the slopes, which are multiplied by the frame number once, below
  for (int first = 0; first < members; first += WARP) {
    const Player own = player(swarm, (first + lane()) * sections + section, frames, weights);
    __syncwarp();
    work.phases[lane()] = {own.phase, own.step, own.chirp, 0};
    work.gains[lane()] = {own.left, own.right, own.left_slope, own.right_slope};
    __syncwarp();
    const int batch = min(members - first, WARP);
#pragma unroll 2
    for (int i = 0; i < batch; i += ABREAST) {
      const uint4 p = work.phases[i + lane() / LANES];
      const float4 gain = work.gains[i + lane() / LANES];
#pragma unroll
      for (int k = 0; k < SPAN; ++k) {
        const uint32_t n = first_frame + k * LANES;
        const float s = read<TIER>(work.cycle, p.x + n * (p.y + n * p.z));
        sum[k] = {fmaf(s, gain.x, sum[k].x), fmaf(s, gain.y, sum[k].y), fmaf(s, gain.z, sum[k].z), fmaf(s, gain.w, sum[k].w)};
      }
    }
  }
#pragma unroll
  for (int k = 0; k < SPAN; ++k) {
    const int n = first_frame + k * LANES;
    float2 total = {fmaf(float(n), sum[k].z, sum[k].x), fmaf(float(n), sum[k].w, sum[k].y)};
#pragma unroll
    for (int distance = LANES; distance < WARP; distance *= 2)
      total = total + float2{__shfl_xor_sync(ALL_LANES, total.x, distance), __shfl_xor_sync(ALL_LANES, total.y, distance)};
    if (lane() < LANES) out[n] = add ? out[n] + total : total;
  }
}

__device__ inline void render(const Inputs& in, Job job, float2* out) {
  const Swarm& swarm = in.record<Swarm>(job);
  // A changing shape is a cross-fade: the old cycle plays fading out, then the new one fading in.
  const bool morphing = swarm.morphing;
  for (int pass = 0; pass <= morphing; ++pass) {
    const float unit = stage(in, swarm, pass ? swarm.to.shape : swarm.from.shape, job.part);
    const float2 weights = {pass ? 0 : unit, morphing && !pass ? 0 : unit};
    const uint32_t section = job.part;
    if (Tier(swarm.tier) == Tier::Quintic) play<Tier::Quintic, 32, 4>(swarm, section, in.frames, weights, out, pass);
    else if (in.frames > 64) play<Tier::Linear, 16, 8>(swarm, section, in.frames, weights, out, pass);
    else if (in.frames > 32) play<Tier::Linear, 8, 8>(swarm, section, in.frames, weights, out, pass);
    else play<Tier::Linear, 4, 8>(swarm, section, in.frames, weights, out, pass);
  }
}

}  // namespace swarm
