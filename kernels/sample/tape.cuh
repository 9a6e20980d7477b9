// Fetches a stretch of tape. The twin of `Tape::frame` in src/engine/sample/tape.rs.
//
// A large instrument lies in mapped memory, which answers slowly. So a warp asks for several rows before it looks at
// any, and reads each frame in one load whatever its format.
#pragma once
#include "fft.cuh"

namespace sample {

constexpr int ROWS_AT_ONCE = 4, SILENT = -1;

// A frame's place in the tape's first lap.
__device__ inline int unrolled(const Tape& tape, int index) {
  if (index < tape.length) return max(index, SILENT);
  if (!tape.lap_frames) return SILENT;
  const int loop_start = tape.length - tape.loop_frames, in_lap = uint32_t(index - loop_start) % tape.lap_frames;
  return loop_start + (in_lap < tape.loop_frames ? in_lap : tape.lap_frames - in_lap);
}

struct Reader {
  Tape tape;
  SampleRef sample;

  __device__ uint32_t byte_of(int index) const { return (tape.origin + tape.direction * index) << (1 + sample.is_stereo + sample.is_float); }

  // The 64 bits that a frame lies in.
  __device__ uint64_t load(int index) const {
    return index == SILENT ? 0 : Inputs::in_global(reinterpret_cast<const uint64_t*>(sample.address))[byte_of(index) / 8];
  }

  __device__ float2 decode(uint64_t bits, int index) const {
    bits >>= byte_of(index) % 8 * 8;
    const float2 pair = sample.is_float ? float2{__uint_as_float(bits), __uint_as_float(bits >> 32)} : float2{float(short(bits)), float(int(bits) >> 16)} * 0x1p-15f;
    return {pair.x, sample.is_stereo ? pair.y : pair.x};
  }

  __device__ float2 faded(float2 frame, int index) const {
    const float share = __fdividef(tape.length - index, tape.fade_frames + 1);
    if (!tape.lap_frames) return frame * share;
    const int coming = index - tape.loop_frames;
    return frame * sqrtf(share) + decode(load(coming), coming) * sqrtf(__saturatef(1 - share));
  }

  // `out` must have space for whole groups of rows.
  __device__ void fetch(int first, int count, float2* out) const {
#pragma unroll 1
    for (int done = 0; done < count; done += ROWS_AT_ONCE * WARP) {
      int indices[ROWS_AT_ONCE];
      uint64_t bits[ROWS_AT_ONCE];
#pragma unroll
      for (int row = 0, place = done + lane(); row < ROWS_AT_ONCE; ++row, place += WARP) {
        indices[row] = place < count ? unrolled(tape, first + place) : SILENT;
        bits[row] = load(indices[row]);
      }
#pragma unroll
      for (int row = 0; row < ROWS_AT_ONCE; ++row) {
        const float2 frame = decode(bits[row], indices[row]);
        const bool is_fading = indices[row] != SILENT && tape.length - indices[row] <= tape.fade_frames;
        out[done + row * WARP + lane()] = is_fading ? faded(frame, indices[row]) : frame;
      }
    }
  }
};

}  // namespace sample
