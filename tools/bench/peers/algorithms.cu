// Peers for formulas that branch, loop and scatter, as a skilled CUDA programmer would write them.

extern "C" __global__ void escape_times(int* steps, int rows, int columns, float left, float top, float step,
                                        int limit) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  const float a = left + x * step, b = top + y * step;
  float u = 0, v = 0;
  int n = 0;
  for (; n < limit && u * u + v * v <= 4; ++n) {
    const float next = u * u - v * v + a;
    v = 2 * u * v + b;
    u = next;
  }
  steps[y * columns + x] = n;
}

__device__ float distance_to_scene(float x, float y, float z) {
  const float across = x - rintf(x), along = z - rintf(z);
  return fminf(sqrtf(across * across + (y + 0.7F) * (y + 0.7F) + along * along) - 0.3F, y + 1);
}

extern "C" __global__ void march_rays(float* depth, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  const float u = (x - columns * 0.5F) / rows, v = (rows * 0.25F - y) / rows, length = sqrtf(u * u + v * v + 1);
  const float right = u / length, up = v / length, ahead = 1 / length;
  float t = 0;
  for (int k = 0; k < 200; ++k) {
    const float gap = distance_to_scene(t * right, t * up, t * ahead);
    if (gap < 0.001F || t > 20) break;
    t += gap;
  }
  depth[y * columns + x] = t;
}

// A thread for each row, as in the formula.
extern "C" __global__ void sparse_product(const int* __restrict__ starts, const int* __restrict__ columns,
                                          const float* __restrict__ values, const float* __restrict__ x,
                                          float* __restrict__ y, int rows) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

// Each block sums in its shared memory first. The order of the sums, and so their last bits, vary.
extern "C" __global__ void scatter_add(const int* __restrict__ bins, const float* __restrict__ values, float* total,
                                       int count, int length) {
  extern __shared__ float own[];
  for (int at = threadIdx.x; at < length; at += blockDim.x) own[at] = 0;
  __syncthreads();
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += gridDim.x * blockDim.x)
    atomicAdd(own + bins[at], values[at]);
  __syncthreads();
  for (int at = threadIdx.x; at < length; at += blockDim.x) atomicAdd(total + at, own[at]);
}

extern "C" __global__ void rings(const int* __restrict__ frame, const float* __restrict__ correction, double* sums,
                                 int rows, int columns, float row, float column, float scale, int count) {
  extern __shared__ float own[];
  for (int at = threadIdx.x; at < 3 * count; at += blockDim.x) own[at] = 0;
  __syncthreads();
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < rows * columns; at += gridDim.x * blockDim.x) {
    if (frame[at] < 0) continue;
    const float value = frame[at] * correction[at], dy = at / columns - row, dx = at % columns - column;
    const float radius = sqrtf(dy * dy + dx * dx) * scale;
    for (int inner = radius, ring = inner; ring < min(inner + 2, count); ++ring) {
      const float share = 1 - fabsf(radius - ring);
      atomicAdd(own + 3 * ring, share);
      atomicAdd(own + 3 * ring + 1, share * value);
      atomicAdd(own + 3 * ring + 2, share * value * value);
    }
  }
  __syncthreads();
  for (int at = threadIdx.x; at < 3 * count; at += blockDim.x) atomicAdd(sums + at, own[at]);
}
