// The cymbal. src/engine/cymbal explains the scheme, and its cpu.rs is the twin of this.
//
// It has an SM to itself. Twelve warps work, three for each scheduler, and each thread has 2 × 3 points in its registers.
// A smaller grid lies in the corner of the largest and takes as long. A step is seven barriers: the bracket, four matrix
// products for the stress, one sum over the grid for all four dot products, and the update.
#pragma once
#include "body.cuh"

namespace cymbal {

constexpr int SIDE = CYMBAL_SIDE, MODES = STRESS_MODES, WIDE = 2, TALL = 3;
constexpr int ACROSS = SIDE / WIDE, WORKERS = ACROSS * (SIDE / TALL);
// With this pitch, a warp whose tiles run on into the next row of them still reads every bank once.
constexpr int PITCH = 80;

// In a rim of zeros.
using Field = float[SIDE + 2][PITCH];

// Every factor of a product lies term by term.
struct __align__(16) Workspace {
  Field shape, moment, stress;
  float bracket[SIDE][SIDE];
  // The sine transforms along x and y: by point and mode, and by mode and point.
  float to_modes[2][SIDE][MODES], to_points[2][MODES][SIDE];
  float compliance[MODES][MODES];
  // By column and mode along y; by mode along x and along y; by mode along y and column.
  float down[SIDE][MODES], modes[MODES][MODES], back[MODES][SIDE];
  float4 sums[WORKERS / WARP];
  float heard[MAX_FRAMES][2];
};
static_assert(sizeof(ForceBuffer) + sizeof(Workspace) <= SHARED_BYTES);

// A cymbal has the whole SM, so no other team is using this barrier.
__device__ inline void sync_workers() { asm volatile("bar.sync 15, %0;" ::"n"(WORKERS) : "memory"); }

template <int ROWS, int COLUMNS, class F>
__device__ inline void each(F f) {
#pragma unroll
  for (int i = 0; i < ROWS * COLUMNS; ++i) f(i / COLUMNS, i % COLUMNS);
}

// A thread's points with those around them.
struct Patch {
  float at[TALL + 2][WIDE + 2];

  __device__ Patch(const Field& field, int x0, int y0) {
    each<TALL + 2, 2>([&](int y, int pair) {
      const float2 two = *reinterpret_cast<const float2*>(&field[y0 + y][x0 + 2 * pair]);
      at[y][2 * pair] = two.x, at[y][2 * pair + 1] = two.y;
    });
  }

  __device__ float along_x(int y, int x) const { return (at[y + 1][x] - at[y + 1][x + 1]) + (at[y + 1][x + 2] - at[y + 1][x + 1]); }
  __device__ float along_y(int y, int x) const { return (at[y][x + 1] - at[y + 1][x + 1]) + (at[y + 2][x + 1] - at[y + 1][x + 1]); }
  __device__ float twist(int y, int x) const { return (at[y + 1][x + 1] - at[y + 1][x]) - (at[y][x + 1] - at[y][x]); }
};

// The sum over the four cells that touch a point, of the products of two twists.
__device__ inline float around(const float (&twists)[TALL + 1][WIDE + 1], const Patch& other, int y, int x) {
  auto pair = [&](int row) { return fmaf(twists[row][x], other.twist(row, x), twists[row][x + 1] * other.twist(row, x + 1)); };
  return pair(y) + pair(y + 1);
}

// Calls `store(i, j, two)` with the sums over k of left[k][i] right[k][j] and right[k][j + 1]. A thread has HIGH rows.
// Four neighbouring lanes have a square of such tiles: lanes that load the same factor then come in pairs, which halves
// the passes through shared memory.
template <int HIGH, int TERMS, int ROWS, int COLUMNS, class Store>
__device__ inline void multiply(const float (&left)[TERMS][ROWS], const float (&right)[TERMS][COLUMNS], Store store) {
  constexpr int SQUARES = COLUMNS / 4, THREADS_USED = ROWS / HIGH * COLUMNS / 2;
  static_assert(THREADS_USED <= WORKERS);
  struct __align__(4 * HIGH) Column { float at[HIGH]; };
  if (threadIdx.x < THREADS_USED) {
    const int square = threadIdx.x / 4, i = (square / SQUARES * 2 + lane() / 2 % 2) * HIGH, j = (square % SQUARES * 2 + lane() % 2) * 2;
    float2 sums[HIGH] = {};
#pragma unroll 12
    for (int k = 0; k < TERMS; ++k) {
      const Column a = *reinterpret_cast<const Column*>(&left[k][i]);
      const float2 b = *reinterpret_cast<const float2*>(&right[k][j]);
      each<HIGH, 1>([&](int row, int) { sums[row] = {fmaf(a.at[row], b.x, sums[row].x), fmaf(a.at[row], b.y, sums[row].y)}; });
    }
    each<HIGH, 1>([&](int row, int) { store(i + row, j, sums[row]); });
  }
  sync_workers();
}

// Fills the stress from the bracket, and returns this thread's part of P·[u, u + 2w].
__device__ inline float find_stress(Workspace& work) {
  auto pair = [](float& first) -> float2& { return reinterpret_cast<float2&>(first); };
  float energy = 0;
  multiply<2>(work.bracket, work.to_modes[1], [&](int x, int p, float2 two) { pair(work.down[x][p]) = two; });
  multiply<2>(work.to_modes[0], work.down, [&](int q, int p, float2 two) {
    const float2 compliance = pair(work.compliance[q][p]), yielded = {two.x * compliance.x, two.y * compliance.y};
    energy = fmaf(yielded.x, two.x, fmaf(yielded.y, two.y, energy));
    pair(work.modes[q][p]) = yielded;
  });
  multiply<2>(work.modes, work.to_points[0], [&](int p, int x, float2 two) { pair(work.back[p][x]) = two; });
  multiply<4>(work.to_points[1], work.back, [&](int y, int x, float2 two) { work.stress[y + 1][x + 1] = two.x, work.stress[y + 1][x + 2] = two.y; });
  return energy;
}

__device__ inline void prepare(const Shell& shell, Workspace& work) {
  auto spacings = [&](int axis) { return int(axis ? shell.rows : shell.columns) + 1; };
  auto curvature = [&](int axis, int mode) {
    const float sine = sinpif(__fdividef(mode + 1, 2 * spacings(axis)));
    return 4 * sine * sine;
  };
#pragma unroll 1
  for (int i = threadIdx.x; i < 3 * sizeof(Field) / sizeof(float4); i += THREADS) reinterpret_cast<float4*>(&work)[i] = {};
#pragma unroll 1
  for (int i = threadIdx.x; i < 2 * SIDE * MODES; i += THREADS) {
    const int axis = i / (SIDE * MODES), point = i / MODES % SIDE, mode = i % MODES, count = spacings(axis);
    const float sine = sqrtf(__fdividef(2, count)) * sinpif(__fdividef((mode + 1) * (point + 1) % (2 * count), count));
    work.to_modes[axis][point][mode] = work.to_points[axis][mode][point] = point + 1 < count && mode < shell.stress_modes ? sine : 0;
    const float sum = curvature(0, point) + curvature(1, mode);
    if (axis == 0 && point < MODES) work.compliance[point][mode] = max(point, mode) < shell.stress_modes ? __fdividef(1, sum * sum) : 0;
  }
}

// The workers' part: it leaves the block in `work.heard`, and the state in `state`.
__device__ inline void ring(const Shell& shell, ShellState& state, const float* force, int frames, Workspace& work) {
  const int x0 = threadIdx.x % ACROSS * WIDE, y0 = threadIdx.x / ACROSS * TALL, substeps = uniform(shell.substeps);
  const int columns = shell.columns - x0, rows = shell.rows - y0, contact_x = shell.contact[0] - x0, contact_y = shell.contact[1] - y0;
  auto inside = [&](int y, int x, float value) { return x < columns && y < rows ? value : 0; };
  const bool is_touched = contact_x >= 0 && contact_x < WIDE && contact_y >= 0 && contact_y < TALL, is_kept = shell.carry > 0;
  const float dome_x = shell.curvature[0], dome_y = shell.curvature[1], viscosity = shell.viscosity, calm = shell.calm, own_loss = shell.loss;
  const Bow bow = shell.bow;

  float u[TALL][WIDE], v[TALL][WIDE];
  each<TALL, WIDE>([&](int y, int x) {
    work.shape[y0 + y + 1][x0 + x + 1] = u[y][x] = is_kept ? state.displacements[y0 + y][x0 + x] : 0;
    v[y][x] = is_kept ? state.changes[y0 + y][x0 + x] : 0;
  });
  Scalars kept = load_scalars(state.scalars, shell.carry, bow);
  // The last two workers, which no product needs, listen for the left and the right.
  const bool listens = threadIdx.x >= WORKERS - 2;
  const int side = threadIdx.x % 2;
  const float& pickup = work.shape[shell.pickups[side][1] + 1][shell.pickups[side][0] + 1];
  float unheard = is_kept ? state.unheard[side] : 0;
  sync_workers();
  float before = pickup;

#pragma unroll 1
  for (int n = 0; n < frames; ++n) {
    const float bending = shell.bending + n * shell.bending_slope;
#pragma unroll 1
    for (int step = 0; step < substeps; ++step) {
      const Patch bent(work.shape, x0, y0);
      float twists[TALL + 1][WIDE + 1], arched_x[TALL][WIDE], arched_y[TALL][WIDE];
      each<TALL + 1, WIDE + 1>([&](int y, int x) { twists[y][x] = bent.twist(y, x); });
      each<TALL, WIDE>([&](int y, int x) {
        const float along_x = bent.along_x(y, x), along_y = bent.along_y(y, x);
        arched_x[y][x] = along_x + dome_x, arched_y[y][x] = along_y + dome_y;
        work.bracket[y0 + y][x0 + x] = fmaf(-0.5f, around(twists, bent, y, x), 2 * fmaf(along_x, arched_y[y][x], along_y * dome_x));
        work.moment[y0 + y + 1][x0 + x + 1] = inside(y, x, fmaf(-bending, along_x + along_y, viscosity * v[y][x]));
      });
      sync_workers();
      const float energy = find_stress(work);

      const Patch stress(work.stress, x0, y0), moment(work.moment, x0, y0);
      const float loss = own_loss + clamp(CYMBAL_BRAKE * (__fdividef(kept.psi, calm) - 1), 0, CYMBAL_MOST_BRAKING);
      float g[TALL][WIDE], d[TALL][WIDE], own_gv = 0, own_gd = 0, own_gg = 0;
      each<TALL, WIDE>([&](int y, int x) {
        const float bracket = fmaf(arched_x[y][x], stress.along_y(y, x), arched_y[y][x] * stress.along_x(y, x));
        g[y][x] = inside(y, x, fmaf(-0.5f, around(twists, stress, y, x), bracket));
        d[y][x] = inside(y, x, fmaf(-loss, v[y][x], moment.along_x(y, x) + moment.along_y(y, x)));
      });
      if (is_touched) {
        float push = force[n], velocity = push;
        each<TALL, WIDE>([&](int y, int x) { velocity += x == contact_x && y == contact_y ? v[y][x] + d[y][x] : 0; });
        if (bow.grip > 0) push += rub(bow, kept, velocity);
        each<TALL, WIDE>([&](int y, int x) { d[y][x] += x == contact_x && y == contact_y ? push : 0; });
      }
      each<TALL, WIDE>([&](int y, int x) {
        own_gv = fmaf(g[y][x], v[y][x], own_gv), own_gd = fmaf(g[y][x], d[y][x], own_gd), own_gg = fmaf(g[y][x], g[y][x], own_gg);
      });
      const float part = warp_sums(energy, own_gv, own_gd, own_gg);
      if (lane() % 8 == 0) (&work.sums[threadIdx.x / WARP].x)[lane() / 8] = part;
      sync_workers();

      float4 sums = {};
      each<WORKERS / WARP, 1>([&](int warp, int) {
        const float4 more = work.sums[warp];
        sums = {sums.x + more.x, sums.y + more.y, sums.z + more.z, sums.w + more.w};
      });
      const float twice = fmaf(0.5f * CYMBAL_COUPLING, sums.x, CYMBAL_LEAST_ENERGY), inverse = rsqrtf(twice), root = twice * inverse;
      const float scale = CYMBAL_COUPLING * inverse, gv = scale * sums.y, gd = scale * sums.z, gg = bending * scale * (scale * sums.w);
      const float excess = kept.psi + 0.5f * gv - root;
      const float psi = fmaxf(kept.psi - CYMBAL_LEAK * (root < calm ? excess : fmaxf(excess, 0)), 0);
      const float pull = psi + 0.25f * gv, gv_next = __fdividef(gv + gd - gg * pull, 1 + 0.25f * gg);
      const float push = bending * scale * (pull + 0.25f * gv_next);
      kept.psi = psi + 0.5f * (gv + gv_next);
      each<TALL, WIDE>([&](int y, int x) {
        v[y][x] += fmaf(-push, g[y][x], d[y][x]);
        work.shape[y0 + y + 1][x0 + x + 1] = u[y][x] += v[y][x];
      });
      sync_workers();
    }
    if (listens) {
      const float radiated = shell.gain * (pickup - before) - unheard;
      before = pickup, unheard += shell.radiation * radiated;
      work.heard[n][side] = radiated * (1 - 0.5f * shell.radiation);
    }
  }
  each<TALL, WIDE>([&](int y, int x) { state.displacements[y0 + y][x0 + x] = u[y][x], state.changes[y0 + y][x0 + x] = v[y][x]; });
  if (is_touched) state.scalars = kept;
  if (listens) state.unheard[side] = unheard;
}

__device__ __noinline__ void play(const Shell& any_shell, ShellState& any_state, int frames, float2* any_out) {
  const Shell& shell = *Inputs::in_global(&any_shell);
  ShellState& state = *Inputs::in_global(&any_state);
  const Team team = {WARPS};
  Workspace& work = *team.workspace<Workspace>();
  prepare(shell, work);
  team.sync();
  if (warp_index() < WORKERS / WARP) ring(shell, state, team.force(), frames, work);
  team.sync();
  if (!write_output(team, frames, [&](int n) { return float2{work.heard[n][0], work.heard[n][1]}; }, Inputs::in_global(any_out))) team.clear(state);
}

__device__ inline void render(const Inputs& in, const BodyJob& body, Team, float2* out) {
  play(in.record<Shell>(body.job), *in.state<ShellState>(body.state), in.frames, out);
}

}  // namespace cymbal
