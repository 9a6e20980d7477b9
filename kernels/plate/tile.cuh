// A plate's points as tiles, one for each thread. A row of tiles lies in one warp, so neighbours along x shuffle, and only
// each tile's first and last rows pass through shared memory.
#pragma once
#include "plate/pickup.cuh"

namespace plate {

constexpr int ROWS = TILE_ROWS, NARROW = TILE_COLUMNS, WIDE = WIDE_TILE_COLUMNS;
static_assert(NARROW == 2 && WIDE == 4);

// A row of a tile. Arithmetic goes point by point, and a float stands for itself at every point.
template <int COLUMNS>
struct __align__(4 * COLUMNS) Row {
  float at[COLUMNS];

  Row() = default;
  __device__ Row(float everywhere) : Row(of([=](int) { return everywhere; })) {}

  template <class F>
  static __device__ Row of(F at_column) {
    Row row;
#pragma unroll
    for (int c = 0; c < COLUMNS; ++c) row.at[c] = at_column(c);
    return row;
  }

  __device__ float sum() const { return COLUMNS == NARROW ? at[0] + at[1] : at[0] + at[1] + (at[COLUMNS - 2] + at[COLUMNS - 1]); }
  __device__ friend Row operator+(Row a, Row b) { return of([&](int c) { return a.at[c] + b.at[c]; }); }
  __device__ friend Row operator*(Row a, Row b) { return of([&](int c) { return a.at[c] * b.at[c]; }); }
  __device__ friend Row fused(Row a, Row b, Row term) { return of([&](int c) { return fmaf(a.at[c], b.at[c], term.at[c]); }); }
};

// Where a tile's point lies in a row of shared memory, which is also its place among the registers that move there together.
// Even and odd registers are two banks, each read once a clock. This puts a point's two neighbours along either axis in both.
template <int COLUMNS>
__device__ constexpr int slot_of(int column, int row) {
  return (COLUMNS == WIDE ? column / 2 + column % 2 * 2 : column) ^ (row > 0 && row < ROWS - 1);
}

// To or from that order. Only the first and last rows come back.
template <int COLUMNS>
__device__ inline Row<COLUMNS> reordered(Row<COLUMNS> f, int row = 0) {
  Row<COLUMNS> slots;
#pragma unroll
  for (int c = 0; c < COLUMNS; ++c) slots.at[slot_of<COLUMNS>(c, row)] = f.at[c];
  return slots;
}

// One warp's tiles in shared memory, where their neighbours read them. Of the moments, only the first and last rows are used.
template <int COLUMNS>
struct SharedTiles {
  Row<COLUMNS> shape[ROWS][WARP];
  Row<COLUMNS> moment[ROWS][WARP];
};

constexpr int TO_MOMENT = ROWS * WARP;

template <int COLUMNS>
struct Workspace {
  Trace trace;
  float rubbed;                // the bow's last force
  SharedTiles<COLUMNS> zeros;  // what lies beyond a held edge
  SharedTiles<COLUMNS> warps[1];
};
static_assert(sizeof(ForceBuffer) + sizeof(Workspace<NARROW>) <= WARP_BYTES);
// Wide tiles are for teams of two or more.
static_assert(sizeof(ForceBuffer) + sizeof(Workspace<WIDE>) + sizeof(SharedTiles<WIDE>) <= 2 * WARP_BYTES);

template <int COLUMNS>
__device__ inline int tiles_across(const Plate& plate) { return (plate.columns + COLUMNS - 1) / COLUMNS; }

// Where a thread's tile lies, and how it meets its neighbours. The last wide tile of a row may be half off the plate.
// That half is cut off from the rest, and so stays at rest as a held edge does.
template <int COLUMNS>
struct Placement {
  using Points = Row<COLUMNS>;
  int column, row;
  bool is_used, is_whole;
  Points inner;  // 1 where a point has a neighbour on both sides, and 0 at an edge
  Points* shared;
  const Points *above, *below;

  __device__ static Points* shared_at(const Plate& plate, Workspace<COLUMNS>& work, int column, int row) {
    const int across = tiles_across<COLUMNS>(plate), down = WARP / across;
    return &work.warps[0].shape[row % ROWS][row / ROWS % down * across + column / COLUMNS] + row / ROWS / down * 2 * TO_MOMENT;
  }

  __device__ Placement(const Plate& plate, Team team, Workspace<COLUMNS>& work, bool is_free) {
    const int columns = plate.columns, rows = plate.rows, across = tiles_across<COLUMNS>(plate), down = WARP / across, warp = team.rank() / WARP;
    column = lane() % across * COLUMNS;
    row = (warp * down + lane() / across) * ROWS;
    is_used = lane() < across * down && row < rows;
    is_whole = COLUMNS == NARROW || column + COLUMNS <= columns;
    inner = Points::of([&](int c) { return float(c == 0 ? is_used && column > 0 : c < COLUMNS - 1 ? is_whole : is_used && column + COLUMNS < columns); });
    shared = &work.warps[0].shape[0][lane()] + warp * 2 * TO_MOMENT;
    auto row_at = [&](int y) -> const Points* {
      const int inside = min(max(y, 0), rows - 1);
      return is_used && (is_free || y == inside) ? shared_at(plate, work, column, inside) : work.zeros.shape[0];
    };
    above = row_at(row - 1);
    below = row_at(row + ROWS);
  }

  // The sums of each point's left and right neighbours.
  __device__ Points along_x(Points f) const {
    const float left = __shfl_up_sync(ALL_LANES, f.at[COLUMNS - 1], 1), right = __shfl_down_sync(ALL_LANES, f.at[0], 1);
    return Points::of([&](int c) {
      const float before = c > 0 ? f.at[c - 1] : left, after = c < COLUMNS - 1 ? f.at[c + 1] : right;
      if (COLUMNS == WIDE && c == 1) return before + after;
      return c % 2 ? fmaf(inner.at[c], after, before) : fmaf(inner.at[c], before, after);
    });
  }

  // The tile's row `r` of a field that lies row by row in device memory.
  __device__ Points load(const float* field, int columns, int r) const {
    const float2* pairs = reinterpret_cast<const float2*>(field + (row + r) * columns + column);
    const float2 first = pairs[0], second = COLUMNS == WIDE && is_whole ? pairs[1] : float2{};
    return Points::of([&](int c) { return c == 0 ? first.x : c == 1 ? first.y : c == 2 ? second.x : second.y; });
  }

  __device__ void store(float* field, int columns, int r, Points f) const {
    float2* pairs = reinterpret_cast<float2*>(field + (row + r) * columns + column);
    pairs[0] = {f.at[0], f.at[1]};
    if (COLUMNS == WIDE && is_whole) pairs[1] = {f.at[COLUMNS - 2], f.at[COLUMNS - 1]};
  }
};

template <class Points>
__device__ inline Points along_y(Points above, const Points (&f)[ROWS], Points below, int r) {
  return (r > 0 ? f[r - 1] : above) + (r < ROWS - 1 ? f[r + 1] : below);
}

}  // namespace plate
