// What all bodies share: a team of warps with a barrier and shared memory of its own, and the force that sets it
// ringing. The twin of src/engine/body.
//
// A small body is bound by latency, not by arithmetic, so an SM runs several at once.
#pragma once
#include "common.cuh"

// The force on a body in each frame. It lies at the start of the team's shared memory.
struct __align__(16) ForceBuffer {
  float frames[MAX_FRAMES];
};

// The warps that run one body: 1, 2, 4, 8 or 16 neighbours, beginning at a multiple of their number.
struct Team {
  int warps;

  __device__ int threads() const { return warps * WARP; }
  __device__ int rank() const { return threadIdx.x & (threads() - 1); }
  __device__ int first_warp() const { return threadIdx.x / WARP & -warps; }

  // Every possible team has a barrier of its own, from 1 to 15: one may wait for warps that are still in another.
  __device__ int barrier() const { return (WARPS + threadIdx.x / WARP) >> 31 - __clz(warps); }

  // A caller that knows the team for SEVERAL warps saves the test.
  template <bool SEVERAL = false>
  __device__ void sync() const {
    if (SEVERAL) {
      asm volatile("bar.sync %0, %1;" ::"r"(barrier()), "r"(threads()) : "memory");
      return;
    }
    __syncwarp();
    asm volatile("{ .reg .pred p; setp.gt.s32 p, %1, 32; @p bar.sync %0, %1; }" ::"r"(barrier()), "r"(threads()) : "memory");
  }

  __device__ ForceBuffer& force_buffer() const { return *reinterpret_cast<ForceBuffer*>(shared_memory + first_warp() * (WARP_BYTES / sizeof(float4))); }
  __device__ float* force() const { return force_buffer().frames; }

  template <class State>
  __device__ void clear(State& state) const {
#pragma unroll 1
    for (int word = rank(); word < sizeof(State) / sizeof(float); word += threads()) reinterpret_cast<float*>(&state)[word] = 0;
  }

  // The rest of its warps' shares of shared memory.
  template <class T>
  __device__ T* workspace() const { return reinterpret_cast<T*>(&force_buffer() + 1); }
};

__device__ inline bool is_driven(const Excitation& excitation) { return excitation.drive != 0 || excitation.drive_slope != 0; }

__device__ inline float force_at(const Excitation& excitation, int n, float oscillators) {
  const float since_peak = excitation.since_peak + n;
  const float height = fmaxf(fminf(1 + since_peak * excitation.rise, 1 - since_peak * excitation.fall), 0);
  const float drive = n >= excitation.onset ? excitation.drive + n * excitation.drive_slope : 0;
  return excitation.peak * height * height * (3 - 2 * height) + drive * oscillators;
}

// The change in the velocity under the bow.
__device__ inline float rub(Bow bow, Scalars& kept, float velocity) {
  kept.band += bow.tuning * (ROSIN_WIDTH * (velocity - kept.band) - kept.low);
  kept.low += bow.tuning * kept.band;
  const float grip = bow.grip * (SLIDING_GRIP + __fdividef((1 - SLIDING_GRIP) * bow.speed, bow.speed + fabsf(bow.speed - kept.band)));
  return kept.rubbed = clamp(bow.speed - velocity, -grip, grip);
}

// The last block's scalars, scaled by `carry` for this block's step. At the block's end one thread must store them: the
// one under the bow, or with no bow the team's first.
__device__ inline Scalars load_scalars(const Scalars& kept, float carry, Bow bow) {
  const float rosin = bow.grip > 0 ? carry : 0;
  return carry > 0 ? Scalars{kept.band * rosin, kept.low * rosin, kept.rubbed * carry, kept.psi} : Scalars{};
}

// Writes a body's block, of which `frame_at(n)` gives frame n. If the body has run away it fades the block out and returns
// false, and the caller must put the body at rest.
template <class FrameAt>
__device__ inline bool write_output(Team team, int frames, FrameAt frame_at, float2* out) {
  auto is_in_range = [](float sample) { return fabsf(sample) < RUNAWAY; };
  // Every warp looks at the whole block, which is quicker than a vote across the team.
  bool is_stable = true;
#pragma unroll 1
  for (int n = lane(); n < frames; n += WARP) {
    const float2 frame = frame_at(n);
    is_stable &= is_in_range(frame.x) && is_in_range(frame.y);
  }
  is_stable = __all_sync(ALL_LANES, is_stable);
#pragma unroll 1
  for (int n = team.rank(); n < frames; n += team.threads()) {
    const float2 frame = frame_at(n);
    const float fade = is_stable ? 1 : 1 - __fdividef(n, frames);
    out[n] = {is_in_range(frame.x) ? frame.x * fade : 0, is_in_range(frame.y) ? frame.y * fade : 0};
  }
  return is_stable;
}
