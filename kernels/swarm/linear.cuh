// Tier::Linear: the loop that plays large unisons, in under nine instructions a sample.
//
// Mixing is a matrix product, samples (frames × oscillators) by gains (oscillators × channels), so the tensor cores do it.
// They multiply bytes. A sample's register goes in as it is, as four of them, and each gain takes two channels for
// the two places of a long multiplication:
//
//   sample s3 s2 s1 s0 × gain g1 g0  ≈  2³² (s3 g1)  +  2²⁴ (s3 g0 + s2 round(g / 256))
//
// What is left out is white noise, 94 dB below the note, or 83 dB where gains differ as widely as they can.
// The four gains are left and right at the block's start and end. The sums are whole numbers, so they have no order.
//
// A morph's sample is a byte lower, under a byte of change. That has a gain of its own at the block's end, and none at its start.
#pragma once
#include "swarm/morph.cuh"
#include "swarm/pass.cuh"

namespace swarm {

constexpr float FULL_GAIN = 255 * 256;

// sums (16 × 8) += samples (16 × 32) · gains (32 × 8), spread over the warp as PTX's m16n8k32 says.
__device__ inline void multiply_add(int (&sums)[4], const uint32_t (&samples)[4], const uint32_t (&gains)[2]) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(samples[0]), "r"(samples[1]), "r"(samples[2]), "r"(samples[3]), "r"(gains[0]), "r"(gains[1]));
}

// Returns the bytes g0, g1 and round(g / 256). Samples are unsigned, so each adds 127.5 times `offset` to its sum.
__device__ inline float gain_bytes(float gain, uint32_t& offset) {
  const uint32_t whole = __float_as_uint(fmaxf(gain, 0) + 0x1p23f) - __float_as_uint(0x1p23f), rounded = (whole + 128) >> 8;
  offset += whole + rounded;
  return __uint_as_float(whole + (rounded << 16));
}

// The bytes e0 and e1 of the gain for a morph's change, from `gain_bytes`.
__device__ inline uint32_t change_gain(uint32_t bytes, uint32_t shift) { return (bytes & 0xffff) >> shift; }

// Eight lanes share an oscillator, and each takes two frames from each of TILES tiles of 16.
template <int TILES, bool MORPHS>
__device__ __noinline__ void play_tiles(const Swarm& any_swarm, Pass pass, Morph morph, float2* any_out) {
  const Swarm& swarm = *Inputs::in_global(&any_swarm);
  Workspace& work = warp_workspace<Workspace>();
  const uint32_t cycle = __cvta_generic_to_shared(&work.cycle);
  const int players = pass.players(swarm), column = lane() % 4, row = lane() / 4;

  // Lower notes space their lanes more frames apart, so that they still read 8 to 16 points apart.
  const int spacing = min(max(__clz(swarm.unison.step) - 7, 0), 31 - __clz(2 * TILES));
  uint32_t frames[2 * TILES];
#pragma unroll
  for (uint32_t k = 0; k < 2 * TILES; ++k) frames[k] = (row << spacing) + k + 7 * (k >> spacing << spacing);

  // As a holder of gains, a lane's row is a channel.
  const uint32_t byte_order = MORPHS ? (row % 2 ? 0x4023 : 0x5133) : (row % 2 ? 0x0233 : 0x1333);
  const uint32_t change_shift = row / 2 % 2 ? morph.change_shift : 16;
  auto ordered = [=](uint32_t bytes) { return __byte_perm(bytes, MORPHS ? change_gain(bytes, change_shift) : 0, byte_order); };
  auto read = [=](uint32_t phase) { return MORPHS ? morph.read(cycle, phase) : read_packed(cycle, phase); };
  const uint32_t* own_gains = reinterpret_cast<const uint32_t*>(work.gains + column) + row / 2;
  const float2 scale = {__fdividef(FULL_GAIN, highest_gain(swarm.unison.from)), __fdividef(FULL_GAIN, highest_gain(swarm.unison.to))};
  int sums[TILES][4] = {};
  uint32_t offsets[4] = {}, change_offsets[2] = {};
  for (int first = 0; first < players; first += WARP) {
    const Character own = character_of(swarm.unison, (first + lane()) * swarm.groups + pass.group);
    const float2 from = gains(own, swarm.unison.from, scale.x), to = gains(own, swarm.unison.to, scale.y);
    const Motion own_motion = motion(swarm.unison, own, pass.frames);
    const float4 bytes = {gain_bytes(from.x, offsets[0]), gain_bytes(to.x, offsets[1]), gain_bytes(from.y, offsets[2]), gain_bytes(to.y, offsets[3])};
    if (MORPHS) {
      change_offsets[0] += change_gain(__float_as_uint(bytes.y), morph.change_shift);
      change_offsets[1] += change_gain(__float_as_uint(bytes.w), morph.change_shift);
    }
    __syncwarp();
    work.gains[lane()] = bytes;
    __syncwarp();
#pragma unroll 1
    for (int i = 0; i < min(players - first, WARP); i += 8) {
      const Motion one = own_motion.of_lane(i + column), other = own_motion.of_lane(i + column + 4);
      const uint32_t gains[] = {ordered(own_gains[4 * i]), ordered(own_gains[4 * (i + 4)])};
#pragma unroll
      for (int tile = 0; tile < TILES; ++tile) {
        const uint32_t n = frames[2 * tile], m = frames[2 * tile + 1];
        const uint32_t samples[] = {read(one.at(n)), read(one.at(m)), read(other.at(n)), read(other.at(m))};
        multiply_add(sums[tile], samples, gains);
      }
    }
  }

  // A lane ends up with its own frames under the gain of its column. Neighbours trade, to have both ends of one frame.
  float offset = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    float total = __reduce_add_sync(ALL_LANES, offsets[i]);
    total *= MORPHS ? fmaf(morph.value_zero, 1.f / 257, 127.5f) : 127.5f;
    if (MORPHS && i % 2) total = fmaf(morph.change_zero, __reduce_add_sync(ALL_LANES, change_offsets[i / 2]), total);
    offset = i == column ? total : offset;
  }
  const bool is_end = column % 2;
  const float unit = 0x1p24f * __fdividef(is_end ? pass.levels.y : pass.levels.x, is_end ? scale.y : scale.x);
  float* out = reinterpret_cast<float*>(Inputs::in_global(any_out)) + column / 2;
#pragma unroll
  for (int tile = 0; tile < TILES; ++tile) {
    auto sample = [&](int half) { return (fmaf(float(sums[tile][2 * half]), 256, -offset) + float(sums[tile][2 * half + 1])) * unit; };
    const float upper = sample(0), lower = sample(1), traded = __shfl_xor_sync(ALL_LANES, is_end ? upper : lower, 1);
    const uint32_t n = is_end ? frames[2 * tile + 1] : frames[2 * tile];
    pass.write(out[2 * n], lerp(is_end ? traded : upper, is_end ? lower : traded, n * swarm.unison.per_frame));
  }
}

template <bool MORPHS>
__device__ inline void play_linear(const Swarm& swarm, Pass pass, Morph morph, float2* out) {
  if (pass.frames > 64) play_tiles<8, MORPHS>(swarm, pass, morph, out);
  else if (pass.frames > 32) play_tiles<4, MORPHS>(swarm, pass, morph, out);
  else play_tiles<2, MORPHS>(swarm, pass, morph, out);
}

}  // namespace swarm
