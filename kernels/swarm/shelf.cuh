// Staged cycles are kept in device memory from block to block: fetching one costs a thirtieth of making it.
//
// A shelf is only a cache. Its label holds all that the cycle depends on, so the audio is the same with none.
#pragma once
#include "swarm/stage.cuh"

namespace swarm {

constexpr int SHAPE_WORDS = sizeof(Shape) / 4, SHELF_LINES = sizeof(Shelf::cycle) / sizeof(uint4);

using Lines = uint4[SHELF_LINES];

// This lane's word of a label. Memory is reused for other tables, but not while a note with this seed plays from it.
__device__ inline uint32_t label_word(const Swarm& swarm, const Shape& shape, uint32_t section) {
  uint32_t word = reinterpret_cast<const uint32_t*>(&shape)[lane() % SHAPE_WORDS];
  const uint32_t others[] = {swarm.seed, swarm.table.spectra.offset, swarm.other_table.spectra.offset, section | swarm.sections << 8 | swarm.tier << 16};
#pragma unroll
  for (int i = 0; i < 4; ++i) word = lane() == SHAPE_WORDS + i ? others[i] : word;
  return word;
}

// This lane's line in a round of copying. Those past the end repeat the last.
__device__ inline int line_of(int round) { return min(round * WARP + lane(), SHELF_LINES - 1); }

// Copies the cycle if the shelf has it. Another SM may have filled the shelf, so it is read past this one's cache.
__device__ __noinline__ bool fetch(const Shelf& any_shelf, uint32_t label) {
  const Shelf& shelf = *Inputs::in_global(&any_shelf);
  if (__any_sync(ALL_LANES, __ldcg(shelf.label + lane()) != label)) return false;
#pragma unroll
  for (int round = 0; round * WARP < SHELF_LINES; ++round)
    warp_arena<Lines>()[line_of(round)] = __ldcg(reinterpret_cast<const uint4*>(shelf.cycle) + line_of(round));
  return true;
}

__device__ __noinline__ void shelve(Shelf& any_shelf, uint32_t label, float unit) {
  Shelf& shelf = *Inputs::in_global(&any_shelf);
  __syncwarp();
#pragma unroll
  for (int round = 0; round * WARP < SHELF_LINES; ++round) reinterpret_cast<uint4*>(shelf.cycle)[line_of(round)] = warp_arena<Lines>()[line_of(round)];
  shelf.label[lane()] = label;
  shelf.unit = unit;
}

// As `stage`.
__device__ inline float fetch_or_stage(const Inputs& in, Shelf* shelves, const Swarm& swarm, const Shape& shape, uint32_t section) {
  const uint32_t place = swarm.first_shelf + section, label = label_word(swarm, shape, section);
  if (uniform(place < SHELVES && fetch(shelves[place], label))) return __ldcg(&shelves[place].unit);
  const float unit = stage(in, swarm, shape, section);
  if (place < SHELVES) shelve(shelves[place], label, unit);
  return unit;
}

}  // namespace swarm
