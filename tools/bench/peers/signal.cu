// Peers for 1-D convolution, with its full extent.

// A block of 256 threads makes 1024 results from a tile in shared memory, which is padded against bank conflicts.
template <int Taps, int Step>
__global__ void convolve(const float* __restrict__ values, const float* __restrict__ taps, float4* out, int count) {
  constexpr int span = 1023 * Step + Taps;
  __shared__ float tile[span + span / 32 + 1];
  const int first = blockIdx.x * 1024 * Step - (Taps - 1);
#pragma unroll 8
  for (int at = threadIdx.x; at < span; at += 256)
    tile[at + at / 32] = first + at >= 0 && first + at < count ? values[first + at] : 0.0F;
  __syncthreads();
  float sums[4] = {};
#pragma unroll
  for (int offset = 0; offset < 3 * Step + Taps; ++offset) {
    const unsigned at = threadIdx.x * 4 * Step + offset;
    const float value = tile[at + at / 32];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const int tap = Taps - 1 - offset + k * Step;
      if (tap >= 0 && tap < Taps) sums[k] += taps[tap] * value;
    }
  }
  out[blockIdx.x * 256 + threadIdx.x] = make_float4(sums[0], sums[1], sums[2], sums[3]);
}

// Blocks that overlap by `lead` values.
extern "C" __global__ void cut_blocks(const float* __restrict__ values, float* blocks, int count, int size, int lead) {
  const int first = blockIdx.x * (size - lead) - lead;
#pragma unroll 4
  for (int at = threadIdx.x; at < size; at += blockDim.x)
    blocks[blockIdx.x * size + at] = first + at >= 0 && first + at < count ? values[first + at] : 0.0F;
}

extern "C" __global__ void join_blocks(const float* __restrict__ blocks, float* out, int count, int size, int lead) {
  const int first = blockIdx.x * (size - lead) - lead, end = min(size, count - first);
#pragma unroll 4
  for (int at = lead + threadIdx.x; at < end; at += blockDim.x) out[first + at] = blocks[blockIdx.x * size + at];
}
