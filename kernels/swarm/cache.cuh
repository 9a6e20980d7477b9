// Staged cycles are kept in device memory from block to block: fetching one costs a thirtieth of making it.
//
// A label holds all that the cycle depends on, so the audio is the same after a miss. A morph also parks its old cycle here.
#pragma once
#include "swarm/stage.cuh"

namespace swarm {

constexpr int SHAPE_WORDS = sizeof(Shape) / 4, CYCLE_LINES = sizeof(CachedCycle::cycle) / sizeof(uint4);

using Lines = uint4[CYCLE_LINES];

// This lane's word of a label. Memory is reused for other tables, but not while a note with this seed plays from it.
__device__ inline uint32_t label_word(const Swarm& swarm, const Shape& shape, uint32_t group) {
  uint32_t word = reinterpret_cast<const uint32_t*>(&shape)[lane() % SHAPE_WORDS];
  const uint32_t others[] = {swarm.unison.seed, swarm.table.spectra.offset, swarm.other_table.spectra.offset, group | swarm.groups << 8 | swarm.tier << 16};
#pragma unroll
  for (int i = 0; i < 4; ++i) word = lane() == SHAPE_WORDS + i ? others[i] : word;
  return word;
}

// This lane's line in a round of copying. Those past the end repeat the last.
__device__ inline int line_of(int round) { return min(round * WARP + lane(), CYCLE_LINES - 1); }

// Another SM may have written a cached cycle, so all of it is read past this one's cache.
__device__ inline bool holds(const CachedCycle& cached, uint32_t label) { return __all_sync(ALL_LANES, __ldcg(cached.label + lane()) == label); }

// Copies the cycle if the cache has it.
__device__ __noinline__ bool fetch(const CachedCycle& any_cached, uint32_t label) {
  const CachedCycle& cached = *Inputs::in_global(&any_cached);
  if (!holds(cached, label)) return false;
#pragma unroll
  for (int round = 0; round * WARP < CYCLE_LINES; ++round)
    warp_workspace<Lines>()[line_of(round)] = __ldcg(reinterpret_cast<const uint4*>(cached.cycle) + line_of(round));
  return true;
}

__device__ __noinline__ void keep(CachedCycle& any_cached, uint32_t label, float unit) {
  CachedCycle& cached = *Inputs::in_global(&any_cached);
  __syncwarp();
#pragma unroll
  for (int round = 0; round * WARP < CYCLE_LINES; ++round) reinterpret_cast<uint4*>(cached.cycle)[line_of(round)] = warp_workspace<Lines>()[line_of(round)];
  cached.label[lane()] = label;
  cached.unit = unit;
}

// As `stage`.
__device__ inline float fetch_or_stage(const Inputs& in, CycleStore& store, const Swarm& swarm, const Shape& shape, uint32_t group) {
  const uint32_t place = swarm.first_cached + group, label = label_word(swarm, shape, group);
  if (uniform(place < CACHED_CYCLES && fetch(store.cycles[place], label))) return __ldcg(&store.cycles[place].unit);
  const float unit = stage(in, swarm, shape, group);
  if (place < CACHED_CYCLES) keep(store.cycles[place], label, unit);
  return unit;
}

}  // namespace swarm
