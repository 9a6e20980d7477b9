// A cycle in shared memory: from harmonics to points and back, and reading it.
// The twin of src/engine/swarm/cycle.rs, which explains it.
#pragma once
#include "fft.cuh"

namespace swarm {

constexpr int BINS = CYCLE / 2;
static_assert(BINS == fft::POINTS);
constexpr float SPLINE_UNIT = 1.f / 120;  // the value of one unit of what `read_spline` gives

union alignas(16) Cycle {
  fft::Scratch scratch;
  float2 spectrum[BINS];
  uint32_t packed[CYCLE];    // Tier::Linear
  float spline[CYCLE + 6];  // Tier::Quintic: point n is at n + 2, with wrapped copies either side
};

// A wavetable at one position: two neighbouring frames and the share of the second.
struct Slice {
  const float2 *below, *above;
  float share;

  __device__ Slice(const Inputs& in, TableRef table, float position) {
    const float place = position * float(table.frames - 1);
    const uint32_t frame = place;
    below = in.asset<float2>(table.spectra) + frame * BINS;
    above = frame + 1 < table.frames ? below + BINS : below;
    share = place - float(frame);
  }

  __device__ float2 operator[](int harmonic) const { return lerp(below[harmonic], above[harmonic], share); }
};

// A group's share of two tables.
struct Blend {
  Slice own, other;
  float share;

  __device__ float2 operator[](int harmonic) const { return share > 0 ? lerp(own[harmonic], other[harmonic], share) : own[harmonic]; }
};

// The gain that undoes the interpolator's droop at a harmonic.
__device__ inline float emphasis(int harmonic, Tier tier) {
  const float x = harmonic * (PI / CYCLE), square = x * x;
  const float sinc = fmaf(fmaf(fmaf(fmaf(1.f / 362880, square, -1.f / 5040), square, 1.f / 120), square, -1.f / 6), square, 1);
  const float linear = __fdividef(1, sinc * sinc);
  return tier == Tier::Linear ? linear : linear * linear * linear;
}

// Makes one cycle of the sum of Re(harmonic(h) e^(i h x)) for h in 1..=top.
// A lane's z[r] holds points 2 (32 r + lane) and the next: a real transform by a complex one of half the size.
template <class Harmonic>
__device__ inline void synthesize(Cycle& cycle, int top, Harmonic harmonic, float2 (&z)[WARP]) {
  __syncwarp();
  for (int h = 1 + lane(); h <= min(top, BINS / 2); h += WARP) {
    const float2 low = harmonic(h) * 0.5f;
    const float2 high = BINS - h <= top ? conjugate(harmonic(BINS - h)) * 0.5f : float2{0, 0};
    const float2 even = low + high, odd = times_i((low - high) * phasor(h * (PI / BINS)));
    cycle.spectrum[BINS - h] = conjugate(even - odd);
    cycle.spectrum[h] = even + odd;
  }
  __syncwarp();
#pragma unroll
  for (int r = 0; r < WARP; ++r) {
    const int k = r * WARP + lane();
    z[r] = k != 0 && (r < WARP / 2 ? k : BINS - k) <= top ? cycle.spectrum[k] : float2{0, 0};
  }
  fft::inverse_1024(z, cycle.scratch);
}

// The reverse of `synthesize`: leaves harmonics 1..=top in the cycle's spectrum.
__device__ inline void analyse(Cycle& cycle, int top, float2 (&z)[WARP]) {
#pragma unroll
  for (int r = 0; r < WARP; ++r) z[r] = conjugate(z[r]);
  fft::inverse_1024(z, cycle.scratch);
#pragma unroll
  for (int r = 0; r < WARP; ++r) cycle.spectrum[r * WARP + lane()] = conjugate(z[r]) * (0.5f / BINS);
  __syncwarp();
  for (int h = 1 + lane(); h <= min(top, BINS / 2); h += WARP) {
    const float2 low = cycle.spectrum[h], high = conjugate(cycle.spectrum[BINS - h]);
    const float2 even = low + high, odd = times_i((low - high) * phasor(-h * (PI / BINS)));
    cycle.spectrum[BINS - h] = conjugate(even + odd);
    cycle.spectrum[h] = even - odd;
  }
}

// Packed point p lies in row p % 8 and column p / 8, so a bank of shared memory holds eight points in a row. An oscillator's
// lanes, 8 to 32 points apart, then never meet in a bank at any detune. In plain order they meet at random, which costs 20%.
constexpr int COLUMNS = CYCLE / 8;
constexpr uint32_t PACKED_ZERO = 1u << 31;

// Returns the value of one unit of what `read_packed` gives.
__device__ inline float pack(Cycle& cycle, const float2 (&z)[WARP]) {
  float peak = 1e-12f;
#pragma unroll
  for (int r = 0; r < WARP; ++r) peak = fmaxf(peak, fmaxf(fabsf(z[r].x), fabsf(z[r].y)));
  peak = warp_max(peak);
  const float scale = __fdividef(PACKED_PEAK, peak);
  auto whole = [=](float x) { return __float_as_uint(fmaf(x, scale, 0x1p23f + (PACKED_ZERO >> 16))); };  // in the low 16 bits
  // A level line is tipped by one unit, up and down in turn: `play_linear` needs a sample's low bits to average a half.
  auto line = [](uint32_t point, uint32_t value, uint32_t next, int tip) { return (value << 16) + (next == value ? tip : next - value) * (1 - (point << 16)); };
  uint32_t* words = cycle.packed + 2 * lane() % 8 * COLUMNS + lane() / 4;
#pragma unroll
  for (int r = 0; r < WARP; ++r) {
    const uint32_t even = whole(z[r].x), odd = whole(z[r].y), point = 2 * (r * WARP + lane());
    const uint32_t next = __shfl_sync(ALL_LANES, lane() ? even : whole(z[(r + 1) % WARP].x), lane() + 1);
    words[8 * r] = line(point, even, odd, 1);
    words[8 * r + COLUMNS] = line(point + 1, odd, next, -1);
  }
  return peak * (0x1p-16f / PACKED_PEAK);
}

// `cycle` is the cycle's address in shared memory.
__device__ inline uint32_t packed_word(uint32_t cycle, uint32_t phase) {
  // The phase's top byte is the column, and the next three bits the row.
  const uint32_t place = __dp4a(phase & 0xffe00000u, 4u << 24 | 4u * COLUMNS / 32 << 16, cycle);
  return *static_cast<const uint32_t*>(__cvta_shared_to_generic(place));
}

// A sample above PACKED_ZERO.
__device__ inline uint32_t read_packed(uint32_t cycle, uint32_t phase) {
  const uint32_t word = packed_word(cycle, phase);
  return word + uint32_t(int(short(word))) * (phase >> 5);
}

__device__ inline void store_spline(Cycle& cycle, const float2 (&z)[WARP]) {
  float2* pairs = reinterpret_cast<float2*>(cycle.spline) + 1;
#pragma unroll
  for (int r = 0; r < WARP; ++r) pairs[r * WARP + lane()] = z[r];
  if (lane() < 2) pairs[BINS + lane()] = z[0];
  if (lane() == WARP - 1) pairs[-1] = z[WARP - 1];
}

__device__ inline float read_spline(const Cycle& cycle, uint32_t phase) {
  const float* p = cycle.spline + (phase >> 21);
  const float f = float(phase & 0x1fffff) * 0x1p-21f, g = 1 - f;
  auto outer = [](float x) { return x * x * (x * x) * x; };
  auto middle = [](float x) { return fmaf(fmaf(fmaf(fmaf(fmaf(-5, x, 5), x, 10), x, 10), x, 5), x, 1); };
  auto inner = [](float x) { return fmaf(fmaf(fmaf(fmaf(fmaf(10, x, -20), x, -20), x, 20), x, 50), x, 26); };
  const float before = fmaf(p[2], inner(g), fmaf(p[1], middle(g), p[0] * outer(g)));
  return fmaf(p[3], inner(f), fmaf(p[4], middle(f), fmaf(p[5], outer(f), before)));
}

}  // namespace swarm
