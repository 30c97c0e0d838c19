// Peers for formulas, as a skilled CUDA programmer would write them for the benchmark's sizes.

extern "C" __global__ void product_plus_sine(const float4* a, const float4* b, const float4* c, float4* out) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 x = a[at], y = b[at], z = c[at];
  out[at] = make_float4(x.x * y.x + sinf(z.x), x.y * y.y + sinf(z.y), x.z * y.z + sinf(z.z), x.w * y.w + sinf(z.w));
}

// For blocks of 256 threads.
__device__ void add_block(double* total, float value) {
  __shared__ float warps[8];
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(~0U, value, lanes);
  __syncthreads();
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < 8; ++warp) value += warps[warp];
  atomicAdd(total, value);
}

extern "C" __global__ void squared_distance(const float4* __restrict__ a, const float4* __restrict__ b, double* total,
                                            int count) {
  float sum = 0;
#pragma unroll 4
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += gridDim.x * blockDim.x) {
    const float4 x = a[at], y = b[at], d = make_float4(x.x - y.x, x.y - y.y, x.z - y.z, x.w - y.w);
    sum += d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w;
  }
  add_block(total, sum);
}

// The sums of each plane's amplitudes and of their squares.
extern "C" __global__ void amplitude_moments(const float2* __restrict__ fields, double* moments, int count) {
  float sum = 0, squares = 0;
#pragma unroll 4
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += gridDim.x * blockDim.x) {
    const float2 z = fields[blockIdx.y * count + at];
    sum += sqrtf(z.x * z.x + z.y * z.y);
    squares += z.x * z.x + z.y * z.y;
  }
  add_block(moments + 2 * blockIdx.y, sum);
  add_block(moments + 2 * blockIdx.y + 1, squares);
}

// A thread goes down 8 rows, and keeps each row's sum for the next two.
extern "C" __global__ void stencil(const float* __restrict__ image, float* __restrict__ out, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * 8;
  const auto pixel = [&](int y, int at) {
    return y >= 0 && y < rows && at >= 0 && at < columns ? image[y * columns + at] : 0.0F;
  };
  float sums[10];
#pragma unroll
  for (int k = 0; k < 10; ++k)
    sums[k] = pixel(top + k - 1, x - 1) + 2 * pixel(top + k - 1, x) + pixel(top + k - 1, x + 1);
#pragma unroll
  for (int k = 0; k < 8; ++k) out[(top + k) * columns + x] = (sums[k] + 2 * sums[k + 1] + sums[k + 2]) * 0.0625F;
}

// Each detector with the step to the next, between margins of zeros: a sample is then one load, with no bounds check.
extern "C" __global__ void pad_with_slopes(const float* views, float2* slopes, int pitch, int size) {
  const int place = blockIdx.x * blockDim.x + threadIdx.x;
  const auto value = [&](int at) { return at >= 0 && at < size ? views[blockIdx.y * pitch + at] : 0.0F; };
  const float left = value(place - size / 2);
  slopes[blockIdx.y * 2 * size + place] = make_float2(left, value(place - size / 2 + 1) - left);
}

// A thread has 8 pixels of a tile of 32 x 32. Adding 1.5 * 2^23 leaves the floor in the low bits, with no conversion.
extern "C" __global__ void back_project(const float2* __restrict__ slopes, const float* __restrict__ cosine,
                                        const float* __restrict__ sine, float* __restrict__ out, int angles, int size) {
  constexpr float shift = 12582912;
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  const float mid = size * 0.5F, across = x - mid, up = mid - y;
  float sums[8] = {};
  for (int angle = 0; angle < angles; ++angle) {
    const float c = cosine[angle], s = sine[angle];
    const float2* row = slopes + angle * 2 * size + size / 2 - __float_as_int(shift);
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      const float position = fmaf(across + k % 4 * 8, c, fmaf(up - k / 4 * 16, s, mid));
      const float shifted = __fadd_rd(position, shift);
      const float2 pair = row[__float_as_int(shifted)];
      sums[k] += fmaf(position - (shifted - shift), pair.y, pair.x);
    }
  }
#pragma unroll
  for (int k = 0; k < 8; ++k) out[(y + k / 4 * 16) * size + x + k % 4 * 8] = sums[k] * 3.14159265F / angles;
}

__device__ uint4 philox(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; ++round) {
    counter = make_uint4(__umulhi(0xCD9E8D57, counter.z) ^ counter.y ^ key.x, 0xCD9E8D57 * counter.z,
                         __umulhi(0xD2511F53, counter.x) ^ counter.w ^ key.y, 0xD2511F53 * counter.x);
    key = make_uint2(key.x + 0x9E3779B9, key.y + 0xBB67AE85);
  }
  return counter;
}

__device__ double unit(unsigned high, unsigned low) {
  return ((static_cast<unsigned long long>(high) << 32 | low) >> 11) * 0x1p-53;
}

__device__ double2 normals(unsigned seed, unsigned path, unsigned pair) {
  const uint4 bits = philox(make_uint4(path, 0, pair, 0), make_uint2(seed, 0x4E4F524D));
  const double radius = sqrt(-2 * log(1 - unit(bits.x, bits.y)));
  double sine, cosine;
  sincospi(2 * unit(bits.z, bits.w), &sine, &cosine);
  return make_double2(radius * cosine, radius * sine);
}

extern "C" __global__ void payoffs(double* out, int paths, int steps, int seed, double spot, double strike,
                                   double drift, double vol) {
  const int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path >= paths) return;
  double price = spot;
  for (int pair = 0; pair < steps / 2; ++pair) {
    const double2 z = normals(seed, path, pair);
    price = price * exp(drift + vol * z.x) * exp(drift + vol * z.y);
  }
  out[path] = fmax(price - strike, 0.0);
}
