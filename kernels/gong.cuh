// The gong. src/engine/gong explains the scheme, and its cpu.rs is the twin of this.
//
// Each thread has 2 × 2 points. A step is seven barriers: the bracket, four matrix products for the stress, one sum
// over the grid for all four dot products, and the update.
#pragma once
#include "plate/pickup.cuh"

namespace gong {

using plate::second;

// By row and column.
struct Tile { float at[2][2]; };
static_assert(GONG_TILE == 2);

// A tile with the points around it.
struct Patch {
  float at[4][4];

  __device__ Patch(const float* corner, int pitch) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const float2 pair = *reinterpret_cast<const float2*>(corner + i / 2 * pitch + i % 2 * 2);
      at[i / 2][i % 2 * 2] = pair.x, at[i / 2][i % 2 * 2 + 1] = pair.y;
    }
  }

  __device__ float along_x(int y, int x) const { return second(at[y + 1][x], at[y + 1][x + 1], at[y + 1][x + 2]); }
  __device__ float along_y(int y, int x) const { return second(at[y][x + 1], at[y + 1][x + 1], at[y + 2][x + 1]); }
  __device__ float laplacian(int y, int x, float aspect) const { return fmaf(aspect, along_y(y, x), along_x(y, x)); }
  __device__ float twist(int y, int x) const { return (at[y + 1][x + 1] - at[y + 1][x]) - (at[y][x + 1] - at[y][x]); }
};

template <class F>
__device__ inline Tile each(F f) { return {{{f(0, 0), f(0, 1)}, {f(1, 0), f(1, 1)}}}; }

__device__ inline Tile bracket(const Patch& a, const Patch& b) {
  auto twists = [&](int y, int x) { return fmaf(a.twist(y, x), b.twist(y, x), a.twist(y, x + 1) * b.twist(y, x + 1)); };
  return each([&](int y, int x) {
    return fmaf(-0.5f, twists(y, x) + twists(y + 1, x), fmaf(a.along_x(y, x), b.along_y(y, x), a.along_y(y, x) * b.along_x(y, x)));
  });
}

__device__ inline float dot(const Tile& a, const Tile& b) {
  return fmaf(a.at[0][0], b.at[0][0], a.at[0][1] * b.at[0][1]) + fmaf(a.at[1][0], b.at[1][0], a.at[1][1] * b.at[1][1]);
}

// The factors of the matrix products lie so that one load has two terms of two rows, or of two columns: a float4 is
// (term k of the first, term k of the second, term k + 1 of the first, term k + 1 of the second). A tile is thus
// one float4 of a right factor, and transposed one of a left factor.
__device__ inline float4 as_right(const Tile& t) { return {t.at[0][0], t.at[0][1], t.at[1][0], t.at[1][1]}; }
__device__ inline float4 as_left(const Tile& t) { return {t.at[0][0], t.at[1][0], t.at[0][1], t.at[1][1]}; }

__device__ inline Tile product(const float4* left, const float4* right, int right_pitch, int pairs) {
  Tile sum = {};
#pragma unroll 4
  for (int k = 0; k < pairs; ++k) {
    const float4 a = left[k], b = right[k * right_pitch];
    sum.at[0][0] = fmaf(a.z, b.z, fmaf(a.x, b.x, sum.at[0][0]));
    sum.at[0][1] = fmaf(a.z, b.w, fmaf(a.x, b.y, sum.at[0][1]));
    sum.at[1][0] = fmaf(a.w, b.z, fmaf(a.y, b.x, sum.at[1][0]));
    sum.at[1][1] = fmaf(a.w, b.w, fmaf(a.y, b.y, sum.at[1][1]));
  }
  return sum;
}

constexpr int FULL_TEAM = GONG_SIDE * GONG_SIDE / 4 / WARP;

// After this come two sine transforms, two products, and three fields in a rim of zeros.
struct Workspace {
  plate::Trace trace;
  // Those of the warps that a small gong lacks are zero, so that all can be loaded at once.
  float4 sums[FULL_TEAM];
};
static_assert(sizeof(ForceBuffer) + sizeof(Workspace) <= GONG_FIXED_WORDS * sizeof(float));

// A sine transform is symmetric, so as a left factor it differs only in the order within each float4.
__device__ inline void fill_sines(Team team, float4* sines, int points, bool is_left) {
  const int pairs = points / 2;
  const float norm = sqrtf(__fdividef(2, points + 1));
#pragma unroll 1
  for (int i = team.rank(); i < points * points; i += team.threads()) {
    const int high = i / 2 % 2, low = i % 2;
    const int a = i / 4 / pairs * 2 + (is_left ? low : high) + 1, b = i / 4 % pairs * 2 + (is_left ? high : low) + 1;
    (&sines[i / 4 + i / 4 / pairs * (1 - pairs % 2)].x)[i % 4] = norm * sinpif(__fdividef(a * b % (2 * points + 2), points + 1));
  }
}

__device__ __noinline__ void play(const Gong& any_gong, float* any_state, Team team, int frames, float2* any_out) {
  const Gong& gong = *Inputs::in_global(&any_gong);
  const Plate& plate = gong.plate;
  float* state = Inputs::in_global(any_state);
  const int columns = plate.columns, rows = plate.rows, across = columns / 2, down = rows / 2, tiles = across * down;
  const int pitch = columns + 2, cells = pitch * (rows + 2), substeps = plate.substeps;
  // Four neighbouring lanes have a square of tiles. Lanes that load the same factor then come in pairs, which halves the
  // passes through shared memory. A spare thread repeats the work of a tile at the edge, and writes nothing.
  const int squares = (across + 1) / 2, square = team.rank() / 4;
  const int own_x = square % squares * 2 + lane() % 2, own_y = square / squares * 2 + lane() / 2 % 2;
  const int tile_x = min(own_x, across - 1), tile_y = min(own_y, down - 1);
  const bool is_used = own_x < across && own_y < down, warp_works = __any_sync(ALL_LANES, is_used);
  const int pairs_x = warp_works ? across : 0, pairs_y = warp_works ? down : 0;
  // Odd pitches keep the rows of a left factor in different banks.
  const int pitch_x = across | 1, pitch_y = down | 1, tile = tile_y * pitch_x + tile_x;

  Workspace& work = *team.workspace<Workspace>();
  float4 *sines_x = reinterpret_cast<float4*>(&work + 1), *sines_y = sines_x + across * pitch_x;
  float4 *first = sines_y + down * pitch_y, *second = first + down * pitch_x;
  float* fields = reinterpret_cast<float*>(second + down * pitch_x);
  float *shape = fields + 2 * tile_y * pitch + 2 * tile_x, *moment = shape + cells, *stress = moment + cells;
  fill_sines(team, sines_x, columns, false);
  fill_sines(team, sines_y, rows, true);
  for (int i = team.rank(); i < 3 * cells; i += team.threads()) fields[i] = 0;
  if (team.rank() < FULL_TEAM) work.sums[team.rank()] = {};
  team.sync();

  auto store_tile = [&](float* corner, const Tile& t) {
#pragma unroll
    for (int i = 0; i < 4; ++i)
      if (is_used) corner[(i / 2 + 1) * pitch + i % 2 + 1] = t.at[i / 2][i % 2];
  };
  auto store_factor = [&](float4* factor, float4 part) {
    if (is_used) factor[tile] = part;
    team.sync();
  };
  auto point = [&](int y, int x) { return (2 * tile_y + y) * columns + 2 * tile_x + x; };
  auto curvature = [](int k, int points) { return 2 * sinpif(__fdividef(k + 1, 2 * points + 2)); };
  const float aspect = plate.aspect, viscosity = plate.viscosity, carry = plate.carry;
  const Bow bow = plate.bow;
  const Tile shares = each([&](int y, int x) { return plate::touched(plate, 2 * tile_x + x, 2 * tile_y + y); });
  const Tile compliance = each([&](int y, int x) {
    const float p = curvature(2 * tile_x + x, columns), q = curvature(2 * tile_y + y, rows), sum = fmaf(aspect * q, q, p * p);
    return __fdividef(1, sum * sum);
  });
  const bool is_bowed = bow.grip > 0 && dot(shares, shares) > 0;
  Tile u = each([&](int y, int x) { return carry > 0 ? state[point(y, x)] : 0; });
  Tile v = each([&](int y, int x) { return carry > 0 ? state[4 * tiles + point(y, x)] * carry : 0; });
  Scalars& scalars = *reinterpret_cast<Scalars*>(state + 8 * tiles);
  Scalars kept = load_scalars(scalars, carry, bow);
  float& psi = kept.psi;
  const int2 tapped = plate::tapped_point(plate, lane());
  const float* tap = fields + (tapped.y + 1) * pitch + tapped.x + 1;
  const float own_loss = plate.loss, coupling = gong.coupling, leak = gong.leak, calm = gong.calm, brake = gong.brake;
  const float most_braking = gong.most_braking;
  store_tile(shape, u);
  team.sync();

#pragma unroll 1
  for (int n = 0; n < frames; ++n) {
    if (team.rank() < plate::TAPS) work.trace[n][lane()] = *tap;
    const float force = team.force()[n], bending = plate.bending + n * plate.bending_slope, tension = plate.tension + n * plate.tension_slope;
#pragma unroll 1
    for (int step = 0; step < substeps; ++step) {
      const Patch bent(shape, pitch);
      store_tile(moment, each([&](int y, int x) { return fmaf(-bending, bent.laplacian(y, x, aspect), fmaf(tension, u.at[y][x], viscosity * v.at[y][x])); }));
      store_factor(first, as_right(bracket(bent, bent)));
      store_factor(second, as_left(product(sines_y + tile_y * pitch_y, first + tile_x, pitch_x, pairs_y)));
      const Tile modes = product(second + tile_y * pitch_x, sines_x + tile_x, pitch_x, pairs_x);
      const Tile yielded = each([&](int y, int x) { return modes.at[y][x] * compliance.at[y][x]; });
      const float energy = dot(modes, yielded);
      store_factor(first, as_left(yielded));
      store_factor(second, as_right(product(first + tile_y * pitch_x, sines_x + tile_x, pitch_x, pairs_x)));
      store_tile(stress, product(sines_y + tile_y * pitch_y, second + tile_x, pitch_x, pairs_y));
      team.sync();

      const Tile g = bracket(bent, Patch(stress, pitch));
      const Patch moments(moment, pitch);
      const float loss = own_loss + clamp(brake * (psi - calm), 0, most_braking);
      Tile d = each([&](int y, int x) { return fmaf(force, shares.at[y][x], fmaf(-loss, v.at[y][x], moments.laplacian(y, x, aspect))); });
      if (is_bowed) {
        const float rubbed = rub(bow, kept, dot(shares, v) + dot(shares, d));
        d = each([&](int y, int x) { return fmaf(rubbed, shares.at[y][x], d.at[y][x]); });
      }
      const float counts = is_used;
      const float part = warp_sums(counts * energy, counts * dot(g, v), counts * dot(g, d), counts * dot(g, g));
      if (lane() % 8 == 0) (&work.sums[team.rank() / WARP].x)[lane() / 8] = part;
      team.sync();

      float4 sums = work.sums[0];
#pragma unroll
      for (int warp = 1; warp < FULL_TEAM; ++warp) {
        const float4 more = work.sums[warp];
        sums = {sums.x + more.x, sums.y + more.y, sums.z + more.z, sums.w + more.w};
      }
      const float twice = fmaf(0.5f * coupling, sums.x, LEAST_ENERGY), inverse = rsqrtf(twice), scale = coupling * inverse;
      const float gv = scale * sums.y, gd = scale * sums.z, gg = bending * scale * (scale * sums.w);
      psi = fmaxf(psi - leak * fmaxf(psi + 0.5f * gv - twice * inverse, 0), 0);
      const float pull = psi + 0.25f * gv, gv_next = __fdividef(gv + gd - gg * pull, 1 + 0.25f * gg);
      const float push = bending * scale * (pull + 0.25f * gv_next);
      psi += 0.5f * (gv + gv_next);
      v = each([&](int y, int x) { return v.at[y][x] + fmaf(-push, g.at[y][x], d.at[y][x]); });
      u = each([&](int y, int x) { return u.at[y][x] + v.at[y][x]; });
      store_tile(shape, u);
      team.sync();
    }
  }
  if (team.rank() < plate::TAPS) work.trace[frames][lane()] = *tap;
  team.sync();

  const bool is_stable = plate::write_pickups(plate, team, frames, work.trace, Inputs::in_global(any_out));
  if (bow.grip > 0 ? is_bowed && is_used : team.rank() == 0) scalars = is_stable ? kept : Scalars{};
#pragma unroll
  for (int i = 0; i < 4 && is_used; ++i) {
    state[point(i / 2, i % 2)] = is_stable ? u.at[i / 2][i % 2] : 0;
    state[4 * tiles + point(i / 2, i % 2)] = is_stable ? v.at[i / 2][i % 2] : 0;
  }
}

__device__ inline void render(const Inputs& in, const BodyJob& body, Team team, float2* out) {
  play(in.record<Gong>(body.job), in.state<float>(body.state), team, in.frames, out);
}

}  // namespace gong
