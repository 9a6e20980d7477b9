// Two packed cycles merged into one table. The twin of src/engine/swarm/morph.rs, which explains it.
#pragma once
#include "swarm/cache.cuh"

namespace swarm {

// How a merged table is read.
struct Morph {
  float unit;
  uint32_t phase_shift;
  uint32_t change_shift;  // from a gain for the value's high byte to one for the change
  float value_zero;       // the mean of the value's two bytes as `play_linear` sums them, less that of a packed cycle
  float change_zero;

  // The change in the top byte, over a value of three. `cycle` is the table's address in shared memory.
  __device__ uint32_t read(uint32_t cycle, uint32_t phase) const {
    const uint32_t word = packed_word(cycle, phase);
    int slope;
    asm("szext.clamp.s32 %0, %1, %2;" : "=r"(slope) : "r"(word), "n"(MORPH_SLOPE_BITS));
    return word + slope * (phase >> phase_shift);
  }
};

struct Segment {
  float middle, slope, change;
};

// `weights` take the old and the new cycle's 16 bits to a morph's value.
__device__ inline Segment segment_of(uint32_t old_word, uint32_t new_word, uint32_t point, float2 weights) {
  auto middle = [=](uint32_t word, float weight) {
    return fmaf(float(word + int(short(word)) * ((point << 16) + 0x7fff)), 0x1p-16f * weight, -0x1p-16f * PACKED_ZERO * weight);
  };
  const float old_middle = middle(old_word, weights.x);
  const float slope = fmaf(float(int(short(new_word))), 0.5f * weights.y, float(int(short(old_word))) * (0.5f * weights.x));
  return {old_middle, slope, middle(new_word, weights.y) - old_middle};
}

// Calls `visit(old, new, point)` for this lane's share of every `stride`th point. If it MERGES, the result takes the new
// word's place, and that the old one's.
template <bool MERGES, class Visit>
__device__ inline void for_each_word(CachedCycle& cached, int stride, Visit visit) {
  constexpr int ROW_ROUNDS = COLUMNS / (4 * WARP);
  uint4 *const kept = reinterpret_cast<uint4*>(cached.cycle) + lane(), *const staged = warp_workspace<Lines>() + lane();
  uint4 ahead[ROW_ROUNDS];
#pragma unroll
  for (int i = 0; i < ROW_ROUNDS; ++i) ahead[i] = __ldcg(kept + i * WARP);
#pragma unroll 1
  for (int row = 0; row < 8; row += stride) {
#pragma unroll
    for (int i = 0; i < ROW_ROUNDS; ++i) {
      const int line = (row * ROW_ROUNDS + i) * WARP, point = 32 * (i * WARP + lane()) + row;
      const uint4 old = ahead[i], fresh = staged[line];
      const uint4 merged = {visit(old.x, fresh.x, point), visit(old.y, fresh.y, point + 8), visit(old.z, fresh.z, point + 16), visit(old.w, fresh.w, point + 24)};
      if (row + stride < 8) ahead[i] = __ldcg(kept + line + stride * ROW_ROUNDS * WARP);
      if (MERGES) staged[line] = merged, kept[line] = fresh;
    }
  }
}

// Merges the cached cycle into the one that has just been staged, which takes its place in the cache.
__device__ __noinline__ Morph merge(CachedCycle& any_cached, uint32_t label, float new_unit, int survey_stride) {
  constexpr int VALUE_ZERO = 1 << MORPH_VALUE_BITS - 1, SPARE_BITS = 16 - MORPH_VALUE_BITS;
  CachedCycle& cached = *Inputs::in_global(&any_cached);
  const float old_unit = __ldcg(&cached.unit), unit = fmaxf(old_unit, new_unit);
  auto weight = [=](float own) { return (own == unit ? 1 : __fdividef(own, unit)) / (1 << SPARE_BITS); };
  float2 weights = {weight(old_unit), weight(new_unit)};
  __syncwarp();

  float steepest = 0, largest_change = 0;
  for_each_word<false>(cached, survey_stride, [&](uint32_t old_word, uint32_t new_word, uint32_t point) {
    const Segment segment = segment_of(old_word, new_word, point, weights);
    steepest = fmaxf(steepest, fabsf(segment.slope));
    largest_change = fmaxf(largest_change, fabsf(segment.change));
    return 0u;
  });
  const float margin = survey_stride > 1 ? SURVEY_MARGIN : 1;
  steepest = margin * warp_max(steepest), largest_change = margin * warp_max(largest_change);
  const bool is_halved = largest_change > MORPH_HEADROOM;
  const float scale = is_halved ? 0.5f : 1;
  const int slope_shift = 32 - __clz(int(steepest * scale * (1.f / ((1 << MORPH_SLOPE_BITS - 1) - 1))));
  const int change_bits = 32 - __clz(int(largest_change * scale * ((1 << SPARE_BITS) / 127.f)));
  const float per_slope = exp2f(-slope_shift), per_change = exp2f(SPARE_BITS - change_bits);
  const float to_middle = 0.5f * (1 << slope_shift) + 1.f / (1 << MORPH_SLOPE_BITS);
  const uint32_t lever = -(1 << MORPH_SLOPE_BITS + slope_shift);
  weights = weights * scale;

  // The rounded floats go into the word as they are. Their high bits are shifted out, but for the slope's, which the
  // value makes up for.
  constexpr int ROUNDER_BITS = 0x4b400000;
  constexpr float VALUE_ROUNDER = ROUNDER + (VALUE_ZERO - (ROUNDER_BITS >> MORPH_SLOPE_BITS)), CHANGE_ROUNDER = ROUNDER + 128;
  uint32_t values = 0, slopes = 0, changes = 0;
  float sloping = 0;
  for_each_word<true>(cached, 1, [&](uint32_t old_word, uint32_t new_word, uint32_t point) {
    const Segment segment = segment_of(old_word, new_word, point, weights);
    const float rounded_slope = fmaf(segment.slope, per_slope, ROUNDER), whole_slope = rounded_slope - ROUNDER;
    const uint32_t slope = __float_as_uint(rounded_slope), value = __float_as_uint(fmaf(whole_slope, -to_middle, segment.middle) + VALUE_ROUNDER);
    const uint32_t change = __float_as_uint(fmaf(segment.change, per_change, CHANGE_ROUNDER));
    values += value, slopes += slope, changes += change, sloping += __saturatef(fabsf(whole_slope));
    return (change << 24) + (value << MORPH_SLOPE_BITS) + slope * (1 + point * lever);
  });
  __syncwarp();
  cached.label[lane()] = label;
  cached.unit = new_unit;

  auto mean = [](uint32_t sum, float rounder) { return float(int(__reduce_add_sync(ALL_LANES, sum) - CYCLE * __float_as_uint(rounder))) * (1.f / CYCLE); };
  // A sloping line loses half a unit, on average, with its lowest byte. A level one loses nothing.
  const float value_zero = fmaf(mean(slopes, ROUNDER), to_middle, mean(values, VALUE_ROUNDER)) * (1 << SPARE_BITS) + 0.5f * (1 - warp_sum(sloping) * (1.f / CYCLE));
  return {is_halved ? 2 * unit : unit, 21 - MORPH_SLOPE_BITS - slope_shift, uint32_t(8 - change_bits), value_zero, 128 + mean(changes, CHANGE_ROUNDER)};
}

// Leaves a group's merged table in the warp's workspace.
__device__ inline Morph stage_morph(const Inputs& in, CycleStore& store, const Swarm& swarm, uint32_t group) {
  auto cached = [&]() -> CachedCycle& { return store.cycles[swarm.first_cached + group]; };
  auto label = [&](int end) { return label_word(swarm, swarm.shapes[end], group); };
  if (uniform(!holds(cached(), label(0)))) {
    const float old_unit = stage(in, swarm, swarm.shapes[0], group);
    keep(cached(), label(0), old_unit);
  }
  const float new_unit = stage(in, swarm, swarm.shapes[1], group);
  return merge(cached(), label(1), new_unit, uniform(swarm.survey_stride));
}

}  // namespace swarm
