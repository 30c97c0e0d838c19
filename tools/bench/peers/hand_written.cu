// The kernels of bench/hand_written.py as a CUDA programmer would write them. CuPy compiles this file.

__device__ float pixel(const float* image, int rows, int columns, int y, int x) {
  return y >= 0 && y < rows && x >= 0 && x < columns ? image[y * columns + x] : 0.0F;
}

extern "C" __global__ void stencil(const float* __restrict__ image, float* __restrict__ out, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y >= rows || x >= columns) return;
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      sum += (2 - dy * dy) * (2 - dx * dx) * pixel(image, rows, columns, y + dy, x + dx);
    }
  }
  out[y * columns + x] = sum * 0.0625F;
}

extern "C" __global__ void back_project(const float* __restrict__ sinogram, const float* __restrict__ cosine,
                                        const float* __restrict__ sine, float* __restrict__ out, int angles, int size) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y >= size || x >= size) return;
  const float mid = size * 0.5F;
  float sum = 0;
  for (int angle = 0; angle < angles; ++angle) {
    const float position = mid + (x - mid) * cosine[angle] - (y - mid) * sine[angle];
    const float floor = floorf(position);
    const int at = static_cast<int>(floor);
    const float* row = sinogram + angle * size;
    const float left = at >= 0 && at < size ? row[at] : 0.0F;
    const float right = at >= -1 && at < size - 1 ? row[at + 1] : 0.0F;
    sum += left + (position - floor) * (right - left);
  }
  out[y * size + x] = sum * 3.14159265F / angles;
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
