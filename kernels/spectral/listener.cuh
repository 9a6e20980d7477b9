// The live input's analysis. The twin of src/engine/spectral/{listener,analysis/peaks,frame}.rs, which explain it.
// A thread is by turns four bins, a slot, and a quarter of a band of the envelope.
#pragma once
#include "spectral/stage.cuh"
#include "transform.cuh"

namespace listener {

constexpr int LOG2_ROWS = 2, BINS = LIVE_POINTS / 2, BINS_EACH = BINS / THREADS;
constexpr uint32_t UNCLAIMED = ~0u;
static_assert(LIVE_POINTS == fft::POINTS << LOG2_ROWS && LIVE_SLOTS == THREADS);

struct Workspace {
  transform::Row rows[1 << LOG2_ROWS];
  float powers[BINS + 1];
  Cell peaks[BINS];       // by bin
  uint32_t claims[BINS];  // the distance, then the slot
  uint32_t empty_slots[LIVE_SLOTS];
  Cell cells[LIVE_SLOTS];
  float4 hills[LIVE_SLOTS];
  float of_warp[WARPS];
};

__device__ inline float block_max(float x, Workspace& work) {
  x = warp_max(x);
  __syncthreads();
  if (lane() == 0) work.of_warp[threadIdx.x / WARP] = x;
  __syncthreads();
  return warp_max(work.of_warp[lane() % WARPS]);
}

// The sum of the counts of all threads before this one.
__device__ inline int count_before(int count, Workspace& work) {
  int through = count;
  for (int distance = 1; distance < WARP; distance *= 2) {
    const int earlier = __shfl_up_sync(ALL_LANES, through, distance);
    if (lane() >= distance) through += earlier;
  }
  __syncthreads();
  if (lane() == WARP - 1) work.of_warp[threadIdx.x / WARP] = through;
  __syncthreads();
  return through - count + int(warp_sum(lane() < threadIdx.x / WARP ? work.of_warp[lane() % WARPS] : 0));
}

// The windowed input is the real part, and the same through the window's slope the imaginary.
__device__ inline void transform_input(const InputAnalysis& analysis, const float* ring, int frames) {
  const int half = analysis.length / 2;
  const float per_length = __fdividef(1, analysis.length);
  for (int n = threadIdx.x; n < LIVE_POINTS; n += THREADS) {
    const int from_middle = n < BINS ? n : n - int(LIVE_POINTS);
    const float2 first = phasor(2 * PI * from_middle * per_length), second = first * first, third = second * first;
    const float value = WINDOW_0 + WINDOW_1 * first.x + WINDOW_2 * second.x + WINDOW_3 * third.x;
    const float slope = -(WINDOW_1 * first.y + 2 * WINDOW_2 * second.y + 3 * WINDOW_3 * third.y) * LIVE_POINTS * per_length;
    const bool is_inside = -half <= from_middle && from_middle < half;
    transform::input(n) = float2{value, slope} * (is_inside ? ring[(analysis.position + frames - half + from_middle) % LIVE_POINTS] : 0);
  }
  transform::inverse(LOG2_ROWS);
}

__device__ inline Cell peak_at(int k, const float* powers, float floor, float scale, float bin_hz) {
  if (k == 0 || powers[k] <= floor || powers[k] <= powers[k - 1] || powers[k] < powers[k + 1]) return {};
  float power = powers[k];
  int low = k - 1, high = k + 1;
  for (; low > 0 && powers[low - 1] < powers[low]; --low) power += powers[low];
  for (; high < BINS && powers[high + 1] <= powers[high]; ++high) power += powers[high];
  power += 0.5f * (powers[low] + powers[high]);
  const auto [plain, sloped] = transform::split(k, LOG2_ROWS);
  const float hz = (k - clamp(__fdividef((sloped * conjugate(plain)).y, powers[k]), -1, 1)) * bin_hz;
  const uint32_t phase = __float2int_rn(fmaf(atan2f(plain.y, plain.x), 0.5f / PI, 0.25f) * (1 << PHASE_BITS)) & PHASE_MASK;
  const uint32_t amplitude = __float_as_uint(power * scale * rsqrtf(power * scale)) + PHASE_MASK / 2 & ~PHASE_MASK;
  return hz < LOWEST_PARTIAL_HZ ? Cell{} : Cell{log2f(hz), amplitude | phase};
}

__device__ inline void find_peaks(const InputAnalysis& analysis, Workspace& work) {
  constexpr float MEAN_SQUARE = WINDOW_0 * WINDOW_0 + (WINDOW_1 * WINDOW_1 + WINDOW_2 * WINDOW_2 + WINDOW_3 * WINDOW_3) / 2;
  float highest = 0;
  for (int k = threadIdx.x; k <= BINS; k += THREADS) {
    const float2 bin = transform::split(k, LOG2_ROWS).real;
    highest = fmaxf(highest, work.powers[k] = fmaf(bin.x, bin.x, bin.y * bin.y));
  }
  const float per_scale = 0.25f * LIVE_POINTS * MEAN_SQUARE * analysis.length;
  const float floor = fmaxf(PEAK_FLOOR * block_max(highest, work), SILENT_AMPLITUDE * SILENT_AMPLITUDE * per_scale);
#pragma unroll 1
  for (int k = threadIdx.x; k < BINS; k += THREADS) {
    work.peaks[k] = peak_at(k, work.powers, floor, __fdividef(1, per_scale), analysis.bin_hz);
    work.claims[k] = UNCLAIMED;
  }
  __syncthreads();
}

__device__ inline void assign_slots(Cell old, float bin_hz, Workspace& work) {
  if (old.packed) {
    const float per_hz = __fdividef(1, bin_hz), bin = exp2f(old.pitch) * per_hz;
    float least = LIVE_REACH;
    int nearest = 0;
    for (int k = max(int(bin) - LIVE_REACH, 1); k < min(int(bin) + LIVE_REACH + 2, BINS); ++k) {
      const float distance = fabsf(exp2f(work.peaks[k].pitch) * per_hz - bin);
      if (work.peaks[k].packed && distance < least) least = distance, nearest = k;
    }
    if (nearest) atomicMin(&work.claims[nearest], uint32_t(least * 0x1p19f) * LIVE_SLOTS + threadIdx.x);
  }
  work.cells[threadIdx.x] = {};
  const int rank = count_before(!old.packed, work);
  if (!old.packed) work.empty_slots[rank] = threadIdx.x;
  const int empty = __syncthreads_count(!old.packed), first_bin = threadIdx.x * BINS_EACH;
  int newcomers = 0;
  for (int k = first_bin; k < first_bin + BINS_EACH; ++k) newcomers += work.peaks[k].packed && work.claims[k] == UNCLAIMED;
  int next = count_before(newcomers, work);
  for (int k = first_bin; k < first_bin + BINS_EACH; ++k) {
    if (work.claims[k] != UNCLAIMED) work.cells[work.claims[k] % LIVE_SLOTS] = work.peaks[k];
    else if (work.peaks[k].packed && next < empty) work.cells[work.empty_slots[next++]] = work.peaks[k];
  }
  __syncthreads();
}

__device__ inline void write_frame(float* frame, Workspace& work) {
  const Cell cell = reinterpret_cast<Cell*>(frame + FRAME_HEADER)[threadIdx.x] = work.cells[threadIdx.x];
  const float amplitude = spectral::amplitude_of(cell), hz = exp2f(cell.pitch);
  const float peak = fmaxf(block_max(amplitude, work), SILENT_AMPLITUDE), floor = __log2f(peak) - ENVELOPE_RANGE;
  const bool counts = cell.packed && __log2f(amplitude) > floor;
  const int rank = count_before(counts, work);
  if (counts) work.hills[rank] = {hz, __fdividef(1, fmaxf(LIVE_HILL_HZ, HILL_SHARE * hz)), __log2f(amplitude), 0};
  const int hills = __syncthreads_count(counts), partials = __syncthreads_count(cell.packed != 0), band = threadIdx.x / 4;
  const float band_hz = exp2f(fmaf(band, 1.f / 12, ENVELOPE_PITCH));
  float height = floor;
  for (int i = threadIdx.x % 4; i < hills; i += 4) {
    const float4 hill = work.hills[i];
    const float distance = (band_hz - hill.x) * hill.y;
    height = fmaxf(height, fmaf(-distance, distance, hill.z));
  }
  for (int distance = 1; distance < 4; distance *= 2) height = fmaxf(height, __shfl_xor_sync(ALL_LANES, height, distance));
  if (threadIdx.x % 4 == 0) frame[band] = band < ENVELOPE_BANDS ? height : band == ENVELOPE_BANDS ? __fdividef(1, peak) : partials;
}

__device__ __noinline__ void render(Inputs in, Job job) {
  const InputAnalysis& analysis = in.record<InputAnalysis>(job);
  Workspace& work = thread_block_workspace<Workspace>();
  float* ring = in.state<float>(analysis.ring);
  const Cell old = reinterpret_cast<const Cell*>(in.state<float>(analysis.before) + FRAME_HEADER)[threadIdx.x];
  if (uniform(analysis.is_fresh)) {
    for (int first = 0; first < LIVE_POINTS; first += THREADS) ring[first + threadIdx.x] = 0;
    __syncthreads();
  }
  if (threadIdx.x < in.frames) ring[(analysis.position + threadIdx.x) % LIVE_POINTS] = analysis.input[threadIdx.x];
  __syncthreads();
  transform_input(analysis, ring, in.frames);
  find_peaks(analysis, work);
  assign_slots(old, analysis.bin_hz, work);
  write_frame(in.state<float>(analysis.after), work);
}

}  // namespace listener
