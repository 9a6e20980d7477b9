// Which warps run which body, and in what order.
//
// Bodies come largest and dearest first, and are dealt to the SMs back and forth, which evens out the load. Each SM then
// starts its longest first, each on the team that will be free soonest. Every warp works that out for itself, and so they agree.
#pragma once
#include "common.cuh"

// The body that this SM is dealt in a round.
__device__ inline uint32_t dealt_in(uint32_t round) { return round * gridDim.x + (round % 2 ? gridDim.x - 1 - blockIdx.x : blockIdx.x); }

// A *turn* orders a body among 32: the highest goes first. Its low bits name the lane that has the body, and 0 is none.
__device__ inline int lane_of(uint32_t turn) { return ~turn % WARP; }

// Returns the highest of the lanes' turns, and takes it from its lane.
__device__ inline uint32_t take_next(uint32_t& turn) {
  const uint32_t next = __reduce_max_sync(ALL_LANES, turn);
  if (turn == next) turn = 0;
  return next;
}

// Each lane takes the body of one round. Returns its turn if this warp is in its team.
__device__ __noinline__ uint32_t form_teams(const BodyJob* any_bodies, uint32_t count, uint32_t first_round) {
  const uint32_t index = dealt_in(first_round + lane());
  const BodyJob& own = Inputs::in_global(any_bodies)[min(index, count - 1)];
  const int own_warps = own.warps;
  const float own_time = __fdividef(own.gpu_clocks, own_warps) + 1;
  // One that needs the whole SM goes first, as it would have to wait for any other.
  const uint32_t order = own_warps == WARPS ? ~0u : __float_as_uint(own_time);
  uint32_t waiting = index < count ? (order | WARP - 1) - lane() : 0, joined = 0;
  float busy_until = 0;  // of warp `lane() % WARPS`
  for (uint32_t turn; (turn = take_next(waiting));) {
    const int warps = __shfl_sync(ALL_LANES, own_warps, lane_of(turn));
    float start = busy_until;
#pragma unroll
    for (int distance = 1; distance < WARPS; distance *= 2) {
      const float other = __shfl_xor_sync(ALL_LANES, start, distance);
      if (distance < warps) start = fmaxf(start, other);
    }
    const int first_warp = __reduce_min_sync(ALL_LANES, __float_as_uint(start) & ~(WARPS - 1u) | lane() % WARPS) % WARPS;
    const float time = __shfl_sync(ALL_LANES, own_time, lane_of(turn));
    if ((lane() % WARPS & -warps) == first_warp) busy_until = start + time;
    if ((threadIdx.x / WARP & -warps) == first_warp && lane() == lane_of(turn)) joined = turn;
  }
  return joined;
}

// Calls `run(body)` for each body in whose team this warp is.
template <class Run>
__device__ inline void for_own_bodies(const BodyJob* bodies, uint32_t count, Run run) {
  for (uint32_t first_round = 0; first_round * gridDim.x < count; first_round += WARP) {
    uint32_t waiting = form_teams(bodies, count, first_round);
    for (uint32_t turn; (turn = take_next(waiting));) run(bodies[dealt_in(first_round + lane_of(turn))]);
  }
}
