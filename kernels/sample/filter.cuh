// A zone's filter. The twin of `Filter::process` in src/engine/sample/filter.rs.
//
// Each lane has a few frames in a row. What they do to the state is an affine map, so a scan of the maps across the warp
// gives every lane the state that it starts from.
#pragma once
#include "common.cuh"

namespace sample {

constexpr int LANE_FRAMES = MAX_FRAMES / WARP;

struct Integrators {
  float band, low;

  // Returns the band-pass and the low-pass outputs.
  __device__ Integrators step(float g, float a, float sample) {
    const float new_band = fmaf(g * a, sample - low, a * band), new_low = fmaf(g, new_band, low);
    *this = {fmaf(new_band, 2, -band), fmaf(new_low, 2, -low)};
    return {new_band, new_low};
  }

  __device__ Integrators of_lane_before(int distance) const {
    return {__shfl_up_sync(ALL_LANES, band, distance), __shfl_up_sync(ALL_LANES, low, distance)};
  }

  // `columns` are what becomes of a state of 1 in each integrator.
  __device__ Integrators mapped(const Integrators* columns, Integrators offset = {}) const {
    return {fmaf(columns[0].band, band, fmaf(columns[1].band, low, offset.band)), fmaf(columns[0].low, band, fmaf(columns[1].low, low, offset.low))};
  }
};

// Filters `frames` in place.
__device__ inline void run_filter(const Filter& filter, float* page, bool is_fresh, float2* frames, int count) {
  const FilterShape to = filter.to;
  const int first = LANE_FRAMES * lane();
  float g[LANE_FRAMES], a[LANE_FRAMES];
  Integrators columns[2] = {{1, 0}, {0, 1}}, starts[2] = {}, ends[2];
#pragma unroll
  for (int side = 0; side < 2; ++side) {
    if (lane() == 0 && !is_fresh) starts[side] = {page[side], page[2 + side]};
    ends[side] = starts[side];
  }
#pragma unroll
  for (int i = 0; i < LANE_FRAMES; ++i) {
    // With no gain, the integrators keep their state through the frames after the block's end.
    g[i] = first + i < count ? lerp(filter.from.g, to.g, (first + i + 1) * __frcp_rn(count)) : 0;
    a[i] = __frcp_rn(fmaf(g[i], g[i] + to.k, 1));
    const float2 frame = first + i < count ? frames[first + i] : float2{};
    columns[0].step(g[i], a[i], 0), columns[1].step(g[i], a[i], 0);
    ends[0].step(g[i], a[i], frame.x), ends[1].step(g[i], a[i], frame.y);
  }
#pragma unroll 1
  for (int distance = 1; distance < WARP; distance *= 2) {
    const Integrators later[2] = {columns[0], columns[1]};
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      const Integrators end = ends[k].of_lane_before(distance), column = columns[k].of_lane_before(distance);
      if (lane() >= distance) ends[k] = end.mapped(later, ends[k]), columns[k] = column.mapped(later);
    }
  }
#pragma unroll
  for (int side = 0; side < 2; ++side) {
    const Integrators before = ends[side].of_lane_before(1);
    Integrators state = lane() ? before : starts[side];
#pragma unroll
    for (int i = 0; i < LANE_FRAMES; ++i) {
      float& sample = (&frames[first + i].x)[side];
      const Integrators passed = state.step(g[i], a[i], sample);
      sample = fmaf(to.mix[0], sample, fmaf(to.mix[1], passed.band, to.mix[2] * passed.low));
    }
    if (lane() == WARP - 1) page[side] = ends[side].band, page[2 + side] = ends[side].low;
  }
  __syncwarp();
}

}  // namespace sample
