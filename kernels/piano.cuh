// The piano. src/engine/piano explains it, and its cpu.rs is the twin of this.
//
// It has an SM to itself. First each warp flies some of the hammers. Then all ring the strings, three partials to a
// thread at a time, and last the soundboard. No string is ever left out, so every block takes as long.
#pragma once
#include "body.cuh"
#include "modes/bank.cuh"

namespace piano {

constexpr int OWN = 3, HAMMER_OWN = KEY_PARTIALS / WARP;
static_assert(PIANO_PARTIALS % (OWN * THREADS) == 0 && BOARD_GROUPS == WARPS);

struct Workspace {
  // Each warp's left, right and bridge.
  float4 sums[WARPS][MAX_FRAMES];
  modes::Sums board[WARPS];
  // Each key's hammer's force. The odd pitch keeps the keys of one warp's partials in different banks.
  float blows[PIANO_KEYS][MAX_FRAMES + 1];
  float stirring[MAX_FRAMES], to_board[MAX_FRAMES];
  float2 heard[MAX_FRAMES];
};
static_assert(sizeof(ForceBuffer) + sizeof(Workspace) <= SHARED_BYTES);

__device__ inline float through_lid(const PianoBlock& block, float hz) {
  const float high = hz * hz * (1 / (LID_CUTOFF_HZ * LID_CUTOFF_HZ));
  return __fdividef(1 + block.lid * high, 1 + high);
}

// One partial over one block.
struct Partial {
  float angle, shape, bridge_loss, gain;
  float2 pole, sides;

  __device__ Partial(const PianoBlock& block, const PianoFrame& frame, const Course& course, int index) {
    const float number = frame.number[index], free_angle = course.angle * number * sqrtf(1 + course.stiffness * number * number);
    const float is_heard = free_angle < HIGHEST_ANGLE && number > 0;
    angle = fminf(free_angle, HIGHEST_ANGLE);
    const float2 growth = resonance::growth({-fminf(course.loss + course.treble_loss * angle * angle, MOST_MODE_LOSS), angle});
    pole = {1 + growth.x, growth.y};
    shape = is_heard * modes::turned(0.5f * number * course.place).y;
    bridge_loss = 2 * course.bridge_loss * frame.mobility[index];
    gain = is_heard * (int(number) % 2 ? -course.gain : course.gain);
    const float hz = __fdividef(angle, 2 * PI * block.frame_s), low = hz * hz * (1 / (BOARD_CUTOFF_HZ * BOARD_CUTOFF_HZ));
    const float radiated = gain * low * rsqrtf(1 + low * low) * through_lid(block, hz);
    sides = {radiated * frame.sides[0][index], radiated * frame.sides[1][index]};
  }

  __device__ float2 detuned(float share) const {
    const float turn = angle * share, straight = fmaf(turn * turn, -0.5f, 1);
    return {pole.x * straight - pole.y * turn, pole.y * straight + pole.x * turn};
  }
};

__device__ inline float2 load(const PianoState& state, int oscillator, int index) { return {state.strings[oscillator][0][index], state.strings[oscillator][1][index]}; }

__device__ inline float felt(const Hammer& hammer, float depth, float closing, float give, int n) {
  const float force = hammer.stiffness * __powf(1e3f * depth, hammer.power), grip = __saturatef((hammer.end - n) * hammer.letting_go);
  const float eased = __fdividef(grip * force * depth, depth + hammer.power * force * give);
  return depth > 0 ? eased * clamp(1 + FELT_HYSTERESIS * closing, 0, 2) : 0;
}

// One warp finds a hammer's force on each of its strings, from a copy of the first.
__device__ __noinline__ void fly_hammer(const PianoBlock& block, const PianoFrame& frame, PianoState& state, int key, int frames, float* blow) {
  const Course& course = block.courses[key];
  const float frame_s = block.frame_s, mobility = course.mobility;
  float2 z[HAMMER_OWN], poles[HAMMER_OWN];
  float shapes[HAMMER_OWN], reaches[HAMMER_OWN], give = 0;
#pragma unroll
  for (int own = 0; own < HAMMER_OWN; ++own) {
    const int wanted = frame.first[key] + own * WARP + lane(), index = min(wanted, frame.first[key + 1] - 1);
    const Partial partial(block, frame, course, index);
    z[own] = load(state, 0, index), poles[own] = partial.pole, shapes[own] = wanted == index ? partial.shape : 0;
    reaches[own] = __fdividef(shapes[own] * frame_s, partial.angle);
    give += shapes[own] * mobility * reaches[own] * partial.pole.y;
  }
  const Hammer hammer = course.hammer;
  give = warp_sum(give) + hammer.lightness * frame_s;
  float place = state.hammers[key][0], speed = state.hammers[key][1];
#pragma unroll 1
  for (int n = 0; n < frames; ++n) {
    float string = 0, velocity = 0;
#pragma unroll
    for (int own = 0; own < HAMMER_OWN; ++own) {
      z[own] = modes::step(z[own], poles[own], 0);
      string = fmaf(reaches[own], z[own].y, string), velocity = fmaf(shapes[own], z[own].x, velocity);
    }
    string = warp_sum(string), velocity = warp_sum(velocity);
    if (n == hammer.onset) place = fminf(string, 0), speed = hammer.speed;
    place += speed * frame_s;
    const float force = n >= hammer.onset ? felt(hammer, place - string, speed - velocity, give, n) : 0;
    speed -= hammer.lightness * force;
    if (lane() == 0) blow[n] = force;
#pragma unroll
    for (int own = 0; own < HAMMER_OWN; ++own) z[own].x = fmaf(shapes[own], mobility * force, z[own].x);
  }
  if (lane() == 0) state.hammers[key][0] = place, state.hammers[key][1] = speed;
}

// One partial's four oscillators, in registers.
struct Strings {
  float2 z[4], poles[4], sides, pushing, struck;
  float input, giving, open_input, gain;
  const float* blow;
};

// Each thread rings its partials from `first` on.
__device__ __noinline__ void ring_strings(const PianoBlock& any_block, const PianoFrame& any_frame, PianoState& any_state, int first, int frames) {
  const PianoBlock& block = *Inputs::in_global(&any_block);
  const PianoFrame& frame = *Inputs::in_global(&any_frame);
  PianoState& state = *Inputs::in_global(&any_state);
  Workspace& work = *Team{WARPS}.workspace<Workspace>();
  Strings all[OWN];
#pragma unroll
  for (int own = 0, index = first + threadIdx.x; own < OWN; ++own, index += THREADS) {
    const int key = frame.key[index];
    const Course& course = block.courses[key];
    const Partial partial(block, frame, course, index);
    const float kept = fmaf(partial.bridge_loss, -OPEN_BRIDGE_LOSS, 1), input = partial.shape * course.mobility, scatter = frame.mobility[index];
    all[own] = {{load(state, 0, index), load(state, 1, index), load(state, 2, index), load(state, 3, index)},
                {partial.pole, partial.detuned(course.detune[0] * scatter), partial.detuned(course.detune[1] / scatter), {partial.pole.x * kept, partial.pole.y * kept}},
                partial.sides, {course.pushing[0], course.pushing[1]}, {input * course.struck[0], input * course.struck[1]},
                input, -partial.bridge_loss, __fdividef(partial.bridge_loss * partial.gain * course.damper_lift, course.gain * course.gain), partial.gain,
                work.blows[key]};
  }
  float* sums = &work.sums[threadIdx.x / WARP][0].x + lane() / 8;
#pragma unroll 1
  for (int n = 0; n < frames; ++n) {
    const float stirring = work.stirring[n];
    float left = 0, right = 0, bridge = 0;
#pragma unroll
    for (int own = 0; own < OWN; ++own) {
      Strings& s = all[own];
      const float blow = s.blow[n];
      s.z[0] = modes::step(s.z[0], s.poles[0], s.input * blow);
      s.z[1] = modes::step(s.z[1], s.poles[1], s.struck.x * blow);
      s.z[2] = modes::step(s.z[2], s.poles[2], s.struck.y * blow);
      s.z[3] = modes::step(s.z[3], s.poles[3], s.open_input * stirring);
      const float pull = fmaf(s.pushing.y, s.z[2].x, fmaf(s.pushing.x, s.z[1].x, s.z[0].x)), given = s.giving * pull, heard = pull + s.z[3].x;
      s.z[0].x += given, s.z[1].x = fmaf(s.pushing.x, given, s.z[1].x), s.z[2].x = fmaf(s.pushing.y, given, s.z[2].x);
      left = fmaf(s.sides.x, heard, left), right = fmaf(s.sides.y, heard, right), bridge = fmaf(s.gain, pull, bridge);
    }
    const float total = warp_sums(left, right, bridge, 0);
    if (lane() % 8 == 0) sums[4 * n] += total;
  }
#pragma unroll
  for (int own = 0, index = first + threadIdx.x; own < OWN; ++own, index += THREADS) {
#pragma unroll
    for (int k = 0; k < 4; ++k) state.strings[k][0][index] = all[own].z[k].x, state.strings[k][1][index] = all[own].z[k].y;
  }
}

__device__ inline void ring_board(const PianoBlock& block, const PianoFrame& frame, PianoState& state, int frames, Workspace& work) {
  const int warp = threadIdx.x / WARP, i = lane();
  const ModeGroup& group = frame.board[warp];
  const float hz = group.frequency[i];
  const modes::Tuned tuned[] = {modes::tune(2 * PI * hz * block.frame_s, group.loss[i] * block.frame_s, block.board * through_lid(block, hz), {group.left[i], group.right[i]})};
  float2 z[] = {modes::load(state.board[warp])};
  modes::clear(work.board[warp]);
  modes::ring(tuned, z, work.to_board, frames, work.board[warp]);
  modes::store(state.board[warp], z[0]);
}

// A key's level is that of its lowest eight partials.
__device__ inline void show(const Course& course, const PianoFrame& frame, PianoState& state, int key) {
  float energy = 0;
#pragma unroll 1
  for (int i = 0; i < 4 * 8; ++i) {
    const float2 z = load(state, i / 8, frame.first[key] + i % 8);
    energy += z.x * z.x + z.y * z.y;
  }
  state.shown[key][0] = course.gain * sqrtf(energy), state.shown[key][1] = course.damper_lift;
}

__device__ __noinline__ void play(const PianoBlock& any_block, const PianoFrame& any_frame, PianoState& any_state, int frames, float2* any_out) {
  const PianoBlock& block = *Inputs::in_global(&any_block);
  const PianoFrame& frame = *Inputs::in_global(&any_frame);
  PianoState& state = *Inputs::in_global(&any_state);
  const Team team = {WARPS};
  Workspace& work = *team.workspace<Workspace>();
  const int warp = warp_index(), n = threadIdx.x;
  if (block.carry == 0) team.clear(state);
  team.sync();

  const float delayed = n < BRIDGE_DELAY ? state.bridge[n] : 0;
  if (n < frames) work.stirring[n] = block.sympathy * delayed + block.to_strings[n] + team.force()[n];
#pragma unroll
  for (int i = 0; i < MAX_FRAMES; i += WARP) work.sums[warp][i + lane()] = {};
#pragma unroll 1
  for (int key = warp; key < PIANO_KEYS; key += WARPS) {
#pragma unroll
    for (int i = 0; i < MAX_FRAMES; i += WARP) work.blows[key][i + lane()] = 0;
    __syncwarp();
    if (uniform(block.courses[key].is_played)) fly_hammer(block, frame, state, key, frames, work.blows[key]);
  }
  team.sync();
#pragma unroll 1
  for (int first = 0; first < PIANO_PARTIALS; first += OWN * THREADS) ring_strings(block, frame, state, first, frames);
  team.sync();

  if (n < frames) {
    float4 sum = {};
#pragma unroll 4
    for (int other = 0; other < WARPS; ++other) sum = {sum.x + work.sums[other][n].x, sum.y + work.sums[other][n].y, sum.z + work.sums[other][n].z};
    float to_board = block.to_board[n];
#pragma unroll 8
    for (int key = 0; key < PIANO_KEYS; ++key) to_board += block.courses[key].hammer.knock * work.blows[key][n];
    work.heard[n] = {sum.x, sum.y}, work.to_board[n] = to_board + block.ringing * sum.z;
    state.bridge[BRIDGE_DELAY - frames + n] = sum.z;
  } else if (n < BRIDGE_DELAY) {
    state.bridge[n - frames] = delayed;
  } else if (n < BRIDGE_DELAY + PIANO_KEYS) {
    show(block.courses[n - BRIDGE_DELAY], frame, state, n - BRIDGE_DELAY);
  }
  team.sync();
  ring_board(block, frame, state, frames, work);
  team.sync();
  auto heard = [&](int at) {
    const float2 board = modes::total(work.board, WARPS, at);
    return float2{work.heard[at].x + board.x, work.heard[at].y + board.y};
  };
  if (!write_output(team, frames, heard, Inputs::in_global(any_out))) team.clear(state);
}

__device__ inline void render(const Inputs& in, const BodyJob& body, float2* out) {
  const PianoBlock& block = in.record<PianoBlock>(body.job);
  play(block, *in.asset<PianoFrame>(block.frame), *in.state<PianoState>(body.state), uniform(in.frames), out);
}

}  // namespace piano
