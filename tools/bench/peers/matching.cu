// The steps of template matching around cuFFT, for u8 images. Moments are a sum and a sum of squares.

extern "C" __global__ void pattern_moments(const unsigned char* pattern, int* moments, int count) {
  __shared__ int totals[2];
  if (threadIdx.x < 2) totals[threadIdx.x] = 0;
  __syncthreads();
  int sum = 0, squares = 0;
  for (int at = threadIdx.x; at < count; at += blockDim.x) sum += pattern[at], squares += pattern[at] * pattern[at];
  atomicAdd(totals, sum);
  atomicAdd(totals + 1, squares);
  __syncthreads();
  if (threadIdx.x < 2) moments[threadIdx.x] = totals[threadIdx.x];
}

// The frame, and then the pattern less its mean. A block has one row of each.
extern "C" __global__ void pad_both(const unsigned char* __restrict__ frame, const unsigned char* __restrict__ pattern,
                                    const int* moments, float* __restrict__ padded, int rows, int columns, int height,
                                    int width, int pitch) {
  const int y = blockIdx.x;
  const float mean = static_cast<float>(moments[0]) / (height * width);
  for (int x = threadIdx.x; x < pitch; x += blockDim.x) {
    padded[y * pitch + x] = y < rows && x < columns ? frame[y * columns + x] : 0;
    padded[(gridDim.x + y) * pitch + x] = y < height && x < width ? pattern[y * width + x] - mean : 0;
  }
}

extern "C" __global__ void correlate_spectra(float2* spectra, int count) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= count) return;
  const float2 a = spectra[at], b = spectra[count + at];
  spectra[at] = make_float2(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y);
}

// The moments of `height` rows, which a thread slides down 32 times.
extern "C" __global__ void column_sums(const unsigned char* __restrict__ frame, int2* __restrict__ sums, int rows,
                                       int columns, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * 32, end = min(top + 32, rows - height + 1);
  if (x >= columns) return;
  int2 window = make_int2(0, 0);
  const auto add = [&](int y, int sign) {
    const int value = frame[y * columns + x];
    window = make_int2(window.x + sign * value, window.y + sign * value * value);
  };
#pragma unroll 16
  for (int y = top; y < top + height - 1; ++y) add(y, 1);
#pragma unroll 8
  for (int y = top; y < end; ++y) {
    add(y + height - 1, 1);
    sums[y * columns + x] = window;
    add(y, -1);
  }
}

// A block has one row. Its threads slide along runs of an odd length, so that they meet in no bank.
extern "C" __global__ void normalise(const int2* __restrict__ sums, const float* __restrict__ products,
                                     const int* moments, float* __restrict__ out, int columns, int height, int width,
                                     int padded_rows, int pitch) {
  extern __shared__ int2 row[];
  float* scales = reinterpret_cast<float*>(row + columns);
  const int y = blockIdx.x, results = columns - width + 1, run = (results / blockDim.x + 1) | 1;
  const auto energy = [&](long long sum, long long squares) {
    return static_cast<float>(height * width * squares - sum * sum) / (height * width);
  };
#pragma unroll 4
  for (int x = threadIdx.x; x < columns; x += blockDim.x) row[x] = sums[y * columns + x];
  __syncthreads();
  const int first = threadIdx.x * run, end = min(first + run, results);
  int sum = 0, squares = 0;
  for (int x = first; first < end && x < first + width - 1; ++x) sum += row[x].x, squares += row[x].y;
  for (int x = first; x < end; ++x) {
    sum += row[x + width - 1].x, squares += row[x + width - 1].y;
    scales[x] = energy(sum, squares) > 0 ? rsqrtf(energy(sum, squares)) : 0;
    sum -= row[x].x, squares -= row[x].y;
  }
  __syncthreads();
  const float scale = rsqrtf(energy(moments[0], moments[1])) / padded_rows / pitch;
#pragma unroll 4
  for (int x = threadIdx.x; x < results; x += blockDim.x)
    out[y * results + x] = products[y * pitch + x] * scales[x] * scale;
}
