// Peers for medians with the nearest border, on images whose sides are multiples of 128.

using byte = unsigned char;

__device__ int inside(int at, int size) { return min(max(at, 0), size - 1); }

__device__ int middle(int a, int b, int c) { return max(min(a, b), min(max(a, b), c)); }

// A thread goes down 16 rows, and sorts each row's three pixels once.
extern "C" __global__ void median_3(const byte* __restrict__ image, byte* __restrict__ out, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * 16;
  int low[18], mid[18], high[18];
#pragma unroll
  for (int y = 0; y < 18; ++y) {
    const byte* row = image + inside(top + y - 1, rows) * columns;
    const int a = row[max(x - 1, 0)], b = row[x], c = row[min(x + 1, columns - 1)];
    low[y] = min(a, min(b, c)), high[y] = max(a, max(b, c)), mid[y] = a + b + c - low[y] - high[y];
  }
#pragma unroll
  for (int y = 0; y < 16; ++y) {
    out[(top + y) * columns + x] =
        middle(max(low[y], max(low[y + 1], low[y + 2])), middle(mid[y], mid[y + 1], mid[y + 2]),
               min(high[y], min(high[y + 1], high[y + 2])));
  }
}

// Two pixels at once. Integers share a word.
__device__ unsigned pair_of(int a, int b) { return a | b << 16; }
__device__ float2 pair_of(float a, float b) { return make_float2(a, b); }
__device__ unsigned part(unsigned pair, int which) { return pair >> 16 * which & 0xFFFF; }
__device__ float part(float2 pair, int which) { return which == 0 ? pair.x : pair.y; }

__device__ void order(unsigned& a, unsigned& b) {
  const unsigned least = __vminu2(a, b);
  b = __vmaxu2(a, b), a = least;
}

__device__ void order(float2& a, float2& b) {
  const float2 least = make_float2(fminf(a.x, b.x), fminf(a.y, b.y));
  b = make_float2(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), a = least;
}

// Forgetful selection: of more than half the values, neither extreme is the median, so both make room for the next.
template <int First, int Kept, class Pair, class Read>
__device__ Pair select(Pair (&values)[Kept], Read read) {
  constexpr int live = Kept - First;
#pragma unroll
  for (int k = 0; k < live / 2; ++k) order(values[First + k], values[Kept - 1 - k]);
#pragma unroll
  for (int k = 1; k < (live + 1) / 2; ++k) order(values[First], values[First + k]);
#pragma unroll
  for (int k = 1; k < (live + 1) / 2; ++k) order(values[Kept - 1 - k], values[Kept - 1]);
  if constexpr (live == 3) {
    return values[First + 1];
  } else {
    values[Kept - 1] = read(Kept + First);
    return select<First + 1>(values, read);
  }
}

// A thread has two rows.
template <class Pixel, int Side>
__global__ void by_selection(const Pixel* __restrict__ image, Pixel* __restrict__ out, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * 2;
  const auto read = [&](int k) {
    const Pixel* column = image + inside(x + k % Side - Side / 2, columns);
    const int y = top + k / Side - Side / 2;
    return pair_of(column[inside(y, rows) * columns], column[inside(y + 1, rows) * columns]);
  };
  constexpr int kept = Side * Side / 2 + 2;
  decltype(read(0)) values[kept];
#pragma unroll
  for (int k = 0; k < kept; ++k) values[k] = read(k);
  const auto medians = select<0>(values, read);
  for (int k = 0; k < 2; ++k) out[(top + k) * columns + x] = part(medians, k);
}

// Huang's method: each of 128 threads slides a histogram of byte counts down 128 rows.
template <int Side>
__global__ void by_histogram(const byte* __restrict__ image, byte* __restrict__ out, int rows, int columns) {
  __shared__ unsigned counts[64][128];
  const int thread = threadIdx.x, x = blockIdx.x * 128 + thread, top = blockIdx.y * 128;
  for (auto& four_levels : counts) four_levels[thread] = 0;
  int median = 0, below = 0;
  const auto count = [&](int level) -> int { return counts[level / 4][thread] >> level % 4 * 8 & 255; };
  const auto add_row = [&](int y, int sign) {
    const byte* row = image + inside(y, rows) * columns;
#pragma unroll
    for (int k = 0; k < Side; ++k) {
      const int level = row[inside(x + k - Side / 2, columns)];
      atomicAdd(&counts[level / 4][thread], static_cast<unsigned>(sign) << level % 4 * 8);
      below += level < median ? sign : 0;
    }
  };
  for (int y = top - Side / 2; y < top + Side / 2; ++y) add_row(y, 1);
  for (int y = top; y < top + 128; ++y) {
    add_row(y + Side / 2, 1);
    while (median > 0 && below > Side * Side / 2) below -= count(--median);
    while (median < 255 && below + count(median) <= Side * Side / 2) below += count(median++);
    out[y * columns + x] = median;
    add_row(y - Side / 2, -1);
  }
}
