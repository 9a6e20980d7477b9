// A network of masses and springs. src/engine/springs explains the scheme, and its cpu.rs is the twin of this.
//
// The whole network lies in shared memory for the block. Threads stride over its slots twice a step: springs,
// exciters and pickups, and then masses. Each mass gathers its own forces, so nothing is added atomically.
#pragma once
#include "body.cuh"

namespace springs {

// After this come the entities, the attachments, and a vector for each slot: a node's displacement `lead` steps ahead,
// or a force.
struct __align__(16) Workspace {
  float trace[MAX_FRAMES + 1][2];
};
static_assert(sizeof(ForceBuffer) + sizeof(Workspace) <= SPRINGS_FIXED_BYTES);
static_assert(ATTACHMENTS_A_LINE * sizeof(uint16_t) == sizeof(float4));

__device__ inline float4 mix(float a, float4 u, float b, float4 v) { return {fmaf(a, u.x, b * v.x), fmaf(a, u.y, b * v.y), fmaf(a, u.z, b * v.z)}; }
__device__ inline float4 plus(float4 u, float b, float4 v) { return {fmaf(b, v.x, u.x), fmaf(b, v.y, u.y), fmaf(b, v.z, u.z)}; }
__device__ inline float dot(float4 u, float4 v) { return fmaf(u.x, v.x, fmaf(u.y, v.y, u.z * v.z)); }

// The second half of an `Entity`; the first, its *head*, is a float4. The halves lie in separate arrays, so that a warp's
// loads have no bank conflicts.
struct __align__(16) EntityTail {
  uint32_t kind_and_number, ends;
  float stretch, length;

  __device__ EntityKind kind() const { return EntityKind(kind_and_number & 0xffff); }
  __device__ uint32_t number() const { return kind_and_number >> 16; }
  __device__ uint32_t first() const { return ends & 0xffff; }
  __device__ uint32_t second() const { return ends >> 16; }
};
static_assert(sizeof(Entity) == sizeof(float4) + sizeof(EntityTail));

__device__ inline float4 pull(float4 rest, EntityTail tail, float4 parted, float stiffness) {
  const float4 span = plus(rest, 1, parted);
  // The growth of the length's square, found so that a small one keeps its precision.
  const float grown = dot(parted, plus(span, 1, rest)), square = dot(span, span) + LEAST_SQUARED_LENGTH;
  const float strain = __fdividef(grown, fmaf(tail.length * square, rsqrtf(square), square)), k = stiffness * rest.w;
  return mix(k * tail.stretch, parted, k * (1 - tail.stretch) * strain, span);
}

__device__ __noinline__ void play(const Springs& any_springs, const float4* any_asset, float4* any_state, Team team, int frames, float2* any_out) {
  const Springs& springs = *Inputs::in_global(&any_springs);
  const float4* asset = Inputs::in_global(any_asset);
  float4* state = Inputs::in_global(any_state);
  const int slots = springs.slots, stride = team.threads(), substeps = springs.substeps;
  Workspace& work = *team.workspace<Workspace>();
  float4 *heads = reinterpret_cast<float4*>(&work + 1), *tails = heads + slots, *vectors = tails + slots;
  const EntityTail* entity_tails = reinterpret_cast<const EntityTail*>(tails);
  const uint16_t* attachments = reinterpret_cast<const uint16_t*>(vectors + slots);
  const float lead = springs.lead, loss = springs.loss;
  const Bow bow = springs.bow;
  Scalars& scalars = *reinterpret_cast<Scalars*>(state + 2 * MAX_MASSES);
  Scalars kept = load_scalars(scalars, springs.carry, bow);
  bool stores_scalars = false;

  for (int i = team.rank(); i < springs.attachments / uint32_t(ATTACHMENTS_A_LINE); i += stride) vectors[slots + i] = asset[2 * slots + i];
  for (int slot = team.rank(); slot < slots; slot += stride) {
    float4 head = asset[2 * slot], seen = {};
    tails[slot] = asset[2 * slot + 1];
    const EntityTail tail = reinterpret_cast<const EntityTail*>(asset)[2 * slot + 1];
    if (tail.kind() == EntityKind::Mass && springs.carry > 0) {
      const float4 v = plus({}, springs.carry, state[MAX_MASSES + tail.number()]);
      head = {v.x, v.y, v.z, head.w};
      seen = plus(state[tail.number()], lead, v);
    }
    heads[slot] = head, vectors[slot] = seen;
  }
  team.sync();

  const int first_link = springs.links[0] + team.rank(), links_end = springs.links[1];
  const int first_mass = springs.masses[0] + team.rank(), masses_end = springs.masses[1];
#pragma unroll 1
  for (int n = 0; n < frames; ++n) {
    const float force = team.force()[n], stiffness = springs.stiffness + n * springs.stiffness_slope;
#pragma unroll 1
    for (int step = 0; step < substeps; ++step) {
#pragma unroll 1
      for (int slot = first_link; slot < links_end; slot += stride) {
        const EntityTail tail = entity_tails[slot];
        const float4 head = heads[slot];
        if (tail.kind() == EntityKind::Spring) {
          vectors[slot] = pull(head, tail, plus(vectors[tail.second()], -1, vectors[tail.first()]), stiffness);
        } else if (tail.kind() == EntityKind::Exciter) {
          const float velocity = dot(head, heads[tail.first()]), most = springs.bite * head.w * fabsf(bow.speed - velocity);
          stores_scalars |= tail.number() == 0;
          vectors[slot] = plus({}, force + clamp(tail.number() == 0 ? rub(bow, kept, velocity) : 0, -most, most), head);
        } else if (tail.kind() == EntityKind::Pickup && step == 0) {
          work.trace[n][tail.number()] = dot(head, vectors[tail.first()]);
        }
      }
      team.sync();
#pragma unroll 1
      for (int slot = first_mass; slot < masses_end; slot += stride) {
        const EntityTail tail = entity_tails[slot];
        if (tail.kind() != EntityKind::Mass) continue;
        const float4 head = heads[slot], seen = vectors[slot];
        float4 felt = {};
#pragma unroll 2
        for (uint32_t i = tail.first(); i < tail.second(); ++i)
          felt = plus(felt, attachments[i] & SECOND_END ? -1 : 1, vectors[attachments[i] & (SECOND_END - 1)]);
        const float4 gained = mix(head.w, felt, -loss, head), v = plus(head, 1, gained);
        heads[slot] = {v.x, v.y, v.z, head.w};
        vectors[slot] = plus(seen, 1, plus(v, lead, gained));
      }
      team.sync();
    }
  }
  for (int slot = first_link; slot < links_end; slot += stride) {
    const EntityTail tail = entity_tails[slot];
    if (tail.kind() == EntityKind::Pickup) work.trace[frames][tail.number()] = dot(heads[slot], vectors[tail.first()]);
  }
  team.sync();

  auto side = [&](int n, int side) { return springs.gain * (work.trace[n + 1][side] - work.trace[n][side]); };
  const bool is_stable = write_output(team, frames, [&](int n) { return float2{side(n, 0), side(n, 1)}; }, Inputs::in_global(any_out));
  if (stores_scalars) scalars = is_stable ? kept : Scalars{};
  for (int slot = first_mass; slot < masses_end; slot += stride) {
    const EntityTail tail = entity_tails[slot];
    if (tail.kind() != EntityKind::Mass) continue;
    state[tail.number()] = is_stable ? plus(vectors[slot], -lead, heads[slot]) : float4{};
    state[MAX_MASSES + tail.number()] = is_stable ? heads[slot] : float4{};
  }
}

__device__ inline void render(const Inputs& in, const BodyJob& body, Team team, float2* out) {
  const Springs& springs = in.record<Springs>(body.job);
  play(springs, in.asset<float4>(springs.asset), in.state<float4>(body.state), team, in.frames, out);
}

}  // namespace springs
