// The plate. src/engine/plate explains the scheme, and its cpu.rs is the twin of this.
//
// Each thread keeps a tile of points in its registers for the whole block. A small plate is bound by latency, and has tiles
// of 2 × 4. A large one has 4 × 4, and half the warps or fewer: an SM then runs two, and one computes while the other waits.
// A free plate has two fields of moments, and so registers enough only for the narrow tiles.
#pragma once
#include "plate/tile.cuh"

namespace plate {

// How a force at the contact would move a free plate as a rigid body, which is subtracted again. It is the sum of this for
// a point's column and its row.
__device__ inline float rigid_share(const Plate& plate, int axis, int at) {
  const int points = axis ? plate.rows : plate.columns;
  const float middle = (points - 1) * 0.5f, tilt = __fdividef(12 * (at - middle) * (plate.contact[axis] - middle), points * points - 1);
  return __fdividef(0.5f + tilt, plate.columns * plate.rows);
}

// Keeps the compiler from moving what depends on a value out of a branch that is seldom taken, and into registers.
__device__ inline float unhoisted(float value) {
  asm volatile("" : "+f"(value));
  return value;
}

// A tile's shares of the force, given how far its first point is from the contact.
template <int COLUMNS>
struct Shares {
  Row<COLUMNS> along_x;
  Row<ROWS> along_y;

  template <int POINTS>
  static __device__ Row<POINTS> along(float distance) { return Row<POINTS>::of([=](int i) { return __saturatef(1 - fabsf(distance + i)); }); }

  __device__ Shares(float x, float y) : along_x(along<COLUMNS>(x)), along_y(along<ROWS>(y)) {}
};

// A large plate as most sounds have it. Its loop gives the same numbers without the others' branches.
__device__ inline bool is_plain(const Plate& plate) {
  return PlateEdge(plate.edge) == PlateEdge::Supported && plate.substeps == 1 && plate.tension == 0 && plate.tension_slope == 0 && plate.bow.grip == 0;
}

template <int COLUMNS, bool FREE, bool PLAIN = false>
__device__ __noinline__ void play(const Plate& any_plate, float* any_state, Team team, int frames, float2* any_out) {
  using Points = Row<COLUMNS>;
  const Plate& plate = *Inputs::in_global(&any_plate);
  Workspace<COLUMNS>& work = *team.workspace<Workspace<COLUMNS>>();
  const Placement<COLUMNS> place(plate, team, work, FREE);
  const int columns = plate.columns, points = columns * plate.rows, substeps = PLAIN ? 1 : plate.substeps;
  float* state = Inputs::in_global(any_state);

  Points u[ROWS], v[ROWS];
  float rigid_y[ROWS];
#pragma unroll
  for (int r = 0; r < ROWS; ++r) {
    u[r] = v[r] = 0;
    if (place.is_used && plate.carry > 0) u[r] = place.load(state, columns, r), v[r] = place.load(state + points, columns, r) * plate.carry;
    rigid_y[r] = place.is_used ? rigid_share(plate, 1, place.row + r) : 0;
  }
  const Points rigid_x = Points::of([&](int c) { return place.is_used ? rigid_share(plate, 0, place.column + c) : 0; });
  const float2 from_contact = {place.column - plate.contact[0], place.row - plate.contact[1]};
  const bool is_under_contact = place.is_used && from_contact.x > -COLUMNS && from_contact.x < 1 && from_contact.y > -ROWS && from_contact.y < 1;
  bool is_under_pickup = false;
  for (const Pickup& pickup : plate.pickups) is_under_pickup |= pickup.column + 1 - place.column < COLUMNS + 1 && pickup.row + 1 - place.row < ROWS + 1;
  const int2 tapped = tapped_point(plate, lane());
  const float* tap = Placement<COLUMNS>::shared_at(plate, work, tapped.x, tapped.y)->at + slot_of<COLUMNS>(tapped.x % COLUMNS, tapped.y % ROWS);
  const Bow bow = PLAIN ? Bow{} : plate.bow;
  Scalars& scalars = *reinterpret_cast<Scalars*>(state + 2 * points);
  Scalars kept = load_scalars(scalars, plate.carry, bow);
  const bool stores_scalars = bow.grip > 0 ? is_under_contact : team.rank() == 0;
  if (team.rank() == 0) work.zeros.shape[0][0] = work.zeros.moment[0][0] = 0, work.rubbed = kept.rubbed;
  kept.rubbed = 0;

  auto share_shape = [&] {
    place.shared[0] = reordered(u[0]);
    place.shared[(ROWS - 1) * WARP] = reordered(u[ROWS - 1]);
    if (is_under_pickup) {
#pragma unroll
      for (int r = 1; r < ROWS - 1; ++r) place.shared[r * WARP] = reordered(u[r], r);
    }
    team.sync<COLUMNS == WIDE>();
  };
  const float aspect = plate.aspect, viscosity = plate.viscosity, loss = plate.loss, poisson = plate.poisson;
  const float first_bending = plate.bending, bending_slope = plate.bending_slope;
  const float first_tension = plate.tension, tension_slope = plate.tension_slope;
  const bool is_clamped = !PLAIN && PlateEdge(plate.edge) == PlateEdge::Clamped, records_tap = team.rank() < TAPS;
  const bool is_taut = !PLAIN && (first_tension != 0 || tension_slope != 0);
  const float bends_first = place.row > 0, bends_last = place.row + ROWS < plate.rows;
  auto bends = [=](int r) { return r == 0 ? bends_first : r == ROWS - 1 ? bends_last : 1; };
  // The weight of a point itself: in L, which the host makes exact, and in a free plate's difference along x.
  const float middle = -2 - 2 * aspect;
  const Points own = fused(place.inner, -1, -1);

  share_shape();
  float frame = 0;
  float* traced = work.trace[0] + team.rank() % TAPS;
#pragma unroll 1
  for (int n = 0; n < frames; ++n, ++frame, traced += TAPS) {
    const float heard = records_tap ? *tap : 0;
    // The moments are kept without their factor of -bending, which saves a product for every point.
    const float bending = first_bending + frame * bending_slope, yielding = __fdividef(1, bending);
    const float drag = -viscosity * yielding, brake = loss * yielding;
    const float force = team.force()[n];
    const bool is_pushed = is_under_contact && (force != 0 || bow.grip > 0);
    int steps = substeps;
#pragma unroll 1
    do {
      const Points above = reordered(*place.above), below = reordered(*place.below);
      const float rubbed = FREE ? work.rubbed : 0;
      Points p[ROWS], q[ROWS];
#pragma unroll
      for (int r = 0; r < ROWS; ++r) {
        const Points sideways = place.along_x(u[r]), upright = along_y(above, u, below, r);
        if (FREE) {
          const float b = bends(r);
          const Points across = fused(poisson * b, place.inner, 1 - poisson);
          const Points x = fused(own, u[r], sideways), y = fused(-2, u[r], upright), dragged = v[r] * drag;
          p[r] = fused(across * aspect, y, fused(place.inner, x, dragged));
          q[r] = fused(across, x, fused(b * aspect, y, dragged));
        } else {
          p[r] = q[r] = fused(drag, v[r], fused(middle, u[r], fused(aspect, upright, sideways)));
        }
      }
      if (!FREE && is_taut) {
        // A step of Newton's method, because the pitch depends on the precision of this quotient.
        const float taut = first_tension + unhoisted(frame) * tension_slope, rough = taut * yielding;
        const float tension = fmaf(fmaf(-rough, bending, taut), yielding, rough);
#pragma unroll
        for (int r = 0; r < ROWS; ++r) p[r] = q[r] = fused(-tension, u[r], p[r]);
      }
      place.shared[TO_MOMENT] = reordered(q[0]);
      place.shared[TO_MOMENT + (ROWS - 1) * WARP] = reordered(q[ROWS - 1]);
      team.sync<COLUMNS == WIDE>();

      const Points q_above = reordered(place.above[TO_MOMENT]), q_below = reordered(place.below[TO_MOMENT]);
      if (FREE) {
        if (force != 0 || rubbed != 0) {
#pragma unroll
          for (int r = 0; r < ROWS; ++r) {
            const Points rigid = rigid_y[r] + rigid_x;
            u[r] = fused(-rubbed, rigid, u[r]), v[r] = fused(-(force + rubbed), rigid, v[r]);
          }
        }
      } else if (is_clamped) {
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
          // A clamp adds 2 to the stencil's middle beside it, times the square of the aspect along y.
          const float clamp_x = -2 * unhoisted(bending), clamps_y = clamp_x * aspect * aspect * (1 - bends(r));
          v[r] = fused(fused(place.inner, -clamp_x, r == 0 || r == ROWS - 1 ? clamp_x + clamps_y : clamp_x), u[r], v[r]);
        }
      }
#pragma unroll
      for (int r = 0; r < ROWS; ++r) {
        const Points sideways = place.along_x(p[r]), upright = along_y(q_above, q, q_below, r);
        const Points pull = FREE ? fused(aspect, fused(-2, q[r], upright), fused(own, p[r], sideways)) : fused(middle, p[r], fused(aspect, upright, sideways));
        // The first form reads fewer registers. A small plate takes so many steps that its loss needs the second, which rounds once.
        v[r] = COLUMNS == WIDE ? fused(-bending, pull, fused(-loss, v[r], v[r])) : fused(-bending, fused(brake, v[r], pull), v[r]);
      }
      if (is_pushed) {
        float push = force;
        // Wide tiles have no registers in which to keep these.
        const auto shares = COLUMNS == WIDE ? Shares<COLUMNS>(unhoisted(from_contact.x), unhoisted(from_contact.y)) : Shares<COLUMNS>(from_contact.x, from_contact.y);
        if (bow.grip > 0) {
          Points under = 0;
#pragma unroll
          for (int r = 0; r < ROWS; ++r) under = fused(shares.along_y.at[r], v[r], under);
          push += rub(bow, kept, (under * shares.along_x).sum() + push);
        }
#pragma unroll
        for (int r = 0; r < ROWS; ++r) v[r] = fused(push * shares.along_y.at[r], shares.along_x, v[r]);
      }
      if (FREE && stores_scalars) work.rubbed = kept.rubbed;
#pragma unroll
      for (int r = 0; r < ROWS; ++r) u[r] = u[r] + v[r];
      share_shape();
    } while (--steps);
    if (records_tap) *traced = heard;
  }
  if (records_tap) *traced = *tap;
  team.sync();

  const bool is_stable = write_pickups(plate, team, frames, work.trace, Inputs::in_global(any_out));
#pragma unroll
  for (int r = 0; r < ROWS; ++r) {
    if (!place.is_used) continue;
    place.store(state, columns, r, is_stable ? u[r] : 0);
    place.store(state + points, columns, r, is_stable ? v[r] : 0);
  }
  if (stores_scalars) scalars = is_stable ? kept : Scalars{};
}

__device__ inline void render(const Inputs& in, const BodyJob& body, Team team, float2* out) {
  const Plate& plate = in.record<Plate>(body.job);
  float* state = in.state<float>(body.state);
  if (PlateEdge(plate.edge) == PlateEdge::Free) play<NARROW, true>(plate, state, team, in.frames, out);
  else if (!plate.is_wide) play<NARROW, false>(plate, state, team, in.frames, out);
  else if (is_plain(plate)) play<WIDE, false, true>(plate, state, team, in.frames, out);
  else play<WIDE, false>(plate, state, team, in.frames, out);
}

}  // namespace plate
