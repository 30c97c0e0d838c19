// Peers for filters of u8 images with the nearest border, whose sides are multiples of 128. Each is compiled for its
// one window, which a library's routine is not.

using byte = unsigned char;

__device__ int inside(int at, int size) { return min(max(at, 0), size - 1); }

// Adding 2^23 converts both ways at full rate.
__device__ float to_float(unsigned value) { return __uint_as_float(0x4B000000 | value) - 8388608; }
__device__ unsigned to_byte(float value) { return __float_as_uint(value + 8388608) & 255; }

struct Weighted {
  static constexpr float start = 0;
  __device__ static float add(float total, float weight, float value) { return fmaf(weight, value, total); }
};

struct Least {
  static constexpr float start = 255;
  __device__ static float add(float total, float /*weight*/, float value) { return fminf(total, value); }
};

// 16 neighbouring results, which read each value once.
template <class Operation, int Radius, class Read>
__device__ void slide(float (&totals)[16], const float* __restrict__ weights, Read read) {
  for (float& total : totals) total = Operation::start;
#pragma unroll
  for (int at = 0; at < 16 + 2 * Radius; ++at) {
    const float value = read(at);
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      if (at >= k && at - k <= 2 * Radius) totals[k] = Operation::add(totals[k], weights[at - k], value);
    }
  }
}

// A block of 256 threads filters 16 rows down into shared memory, and then across.
template <class Operation, int Radius>
__global__ void separable(const byte* __restrict__ image, const float* __restrict__ weights, byte* __restrict__ out,
                          int rows, int columns) {
  constexpr int width = (256 - 2 * Radius) / 16 * 16;
  __shared__ float tile[16][257];
  const int left = blockIdx.x * width, top = blockIdx.y * 16, thread = threadIdx.x;
  const byte* column = image + inside(left + thread - Radius, columns);
  float totals[16];
  slide<Operation, Radius>(totals, weights,
                           [&](int at) { return to_float(column[inside(top + at - Radius, rows) * columns]); });
  for (int k = 0; k < 16; ++k) tile[k][thread] = totals[k];
  __syncthreads();
  const int y = thread % 16, x = thread / 16 * 16;
  if (x >= width || left + x >= columns) return;
  slide<Operation, Radius>(totals, weights, [&](int at) { return tile[y][x + at]; });
  unsigned words[4] = {};
  for (int k = 0; k < 16; ++k) words[k / 4] |= to_byte(totals[k]) << k % 4 * 8;
  *reinterpret_cast<uint4*>(out + (top + y) * columns + left + x) = make_uint4(words[0], words[1], words[2], words[3]);
}

// A thread goes down 16 rows.
template <int Side>
__global__ void correlate(const byte* __restrict__ image, const float* __restrict__ weights, byte* __restrict__ out,
                          int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * 16;
  float totals[16] = {};
#pragma unroll
  for (int y = 0; y < 15 + Side; ++y) {
    const byte* row = image + inside(top + y - Side / 2, rows) * columns;
#pragma unroll
    for (int dx = 0; dx < Side; ++dx) {
      const float value = to_float(row[inside(x + dx - Side / 2, columns)]);
#pragma unroll
      for (int k = 0; k < 16; ++k) {
        if (y >= k && y - k < Side) totals[k] += weights[(y - k) * Side + dx] * value;
      }
    }
  }
  for (int k = 0; k < 16; ++k) out[(top + k) * columns + x] = to_byte(totals[k]);
}

// The wide filters cost the same for any window. A warp has 32 columns of Side rows, and writes them transposed.
template <int Side, class Value, class Out>
__device__ void write_transposed(const Value (&tile)[32][Side], Out* out, int rows) {
  __syncwarp();
  const int top = blockIdx.y * Side, count = min(Side, rows - top);
#pragma unroll 4
  for (int column = 0; column < 32; ++column) {
    for (int k = threadIdx.x; k < count; k += 32) out[(blockIdx.x * 32 + column) * rows + top + k] = tile[column][k];
  }
}

template <int Pass>
struct BoxPass {
  using In = byte;
  using Out = unsigned short;
};

template <>
struct BoxPass<1> {
  using In = unsigned short;
  using Out = byte;
};

// A running sum.
template <int Side, int Pass>
__global__ void wide_box(const typename BoxPass<Pass>::In* __restrict__ image, typename BoxPass<Pass>::Out* out,
                         int rows, int columns) {
  __shared__ typename BoxPass<Pass>::Out tile[32][Side];
  const int x = blockIdx.x * 32 + threadIdx.x, first = blockIdx.y * Side - Side / 2;
  const auto read = [&](int k) -> unsigned { return image[inside(first + k, rows) * columns + x]; };
  unsigned sum = 0;
#pragma unroll 20
  for (int k = 0; k < Side - 1; ++k) sum += read(k);
#pragma unroll 20
  for (int k = 0; k < Side; ++k) {
    sum += read(k + Side - 1);
    tile[threadIdx.x][k] = Pass == 0 ? sum : (sum + Side * Side / 2) / (Side * Side);
    sum -= read(k);
  }
  write_transposed(tile, out, rows);
}

// By van Herk's method: a window is a suffix of one stretch and a prefix of the next.
template <int Side, int Pass>
__global__ void wide_erode(const byte* __restrict__ image, byte* out, int rows, int columns) {
  __shared__ byte tile[32][Side];
  const int x = blockIdx.x * 32 + threadIdx.x, first = blockIdx.y * Side - Side / 2;
  const auto read = [&](int k) -> int { return image[inside(first + k, rows) * columns + x]; };
  int suffix = 255, prefix = 255;
#pragma unroll 20
  for (int k = Side - 1; k >= 0; --k) tile[threadIdx.x][k] = suffix = min(suffix, read(k));
#pragma unroll 20
  for (int k = 1; k < Side; ++k) {
    prefix = min(prefix, read(k + Side - 1));
    tile[threadIdx.x][k] = min(prefix, static_cast<int>(tile[threadIdx.x][k]));
  }
  write_transposed(tile, out, rows);
}
