// Levenberg-Marquardt written for one model, with a thread for each fit and a fixed number of steps. The data lie
// sample by sample, so that neighbouring threads read neighbouring values.

struct Spot {  // floor, height, row, column, width
  static __device__ float value(const float* p, int row, int column, float* slopes) {
    const float y = row - p[2], x = column - p[3], inverse = 1 / p[4], squared = inverse * inverse;
    const float radius = (y * y + x * x) * squared, shape = expf(-0.5F * radius), peak = p[1] * shape;
    slopes[0] = 1, slopes[1] = shape, slopes[2] = peak * squared * y, slopes[3] = peak * squared * x;
    slopes[4] = peak * radius * inverse;
    return p[0] + peak;
  }
};

struct Decays {  // floor, then the height and the lifetime of each; a sample lasts 0.05
  static __device__ float value(const float* p, int, int sample, float* slopes) {
    const float t = 0.05F * sample, fast = 1 / p[2], slow = 1 / p[4];
    slopes[0] = 1, slopes[1] = expf(-t * fast), slopes[3] = expf(-t * slow);
    slopes[2] = p[1] * fast * fast * t * slopes[1], slopes[4] = p[3] * slow * slow * t * slopes[3];
    return p[0] + p[1] * slopes[1] + p[3] * slopes[3];
  }
};

// Column 5 of the sums is the gradient.
template <class Model, int rows, int columns, bool poisson>
__global__ void fit(const float* __restrict__ data, float* parameters, int fits, int steps) {
  const int n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n >= fits) return;
  float best[5], trial[5], kept[5][6], least = 3e38F, damping = 1e-2F;
  for (int i = 0; i < 5; ++i) best[i] = trial[i] = parameters[i * fits + n];
  for (int step = 0; step < steps; ++step) {
    float sums[5][6] = {}, cost = 0;
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
#pragma unroll(columns < 16 ? columns : 4)
      for (int column = 0; column < columns; ++column) {
        float slopes[6];
        const unsigned at = row * columns + column;
        const float sample = data[at * fits + n], value = Model::value(trial, row, column, slopes);
        const float weight = poisson ? 1 / value : 1;
        slopes[5] = sample - value;
        cost += poisson ? (sample > 0 ? sample * logf(sample * weight) : 0) - slopes[5] : slopes[5] * slopes[5];
        for (int i = 0; i < 5; ++i) {
          for (int j = i; j < 6; ++j) sums[i][j] += weight * slopes[i] * slopes[j];
        }
      }
    }
    const bool is_better = cost < least;
    damping *= is_better ? 0.1F : 10;
    least = fminf(cost, least);
    for (int i = 0; i < 5; ++i) {
      best[i] = is_better ? trial[i] : best[i];
      for (int j = i; j < 6; ++j) sums[i][j] = kept[i][j] = is_better ? sums[i][j] : kept[i][j];
      sums[i][i] *= 1 + damping;
    }
#pragma unroll
    for (int i = 0; i < 5; ++i) {
      sums[i][i] = 1 / sums[i][i];
      for (int k = i + 1; k < 5; ++k) {
        for (int j = k; j < 6; ++j) sums[k][j] -= sums[i][k] * sums[i][i] * sums[i][j];
      }
    }
#pragma unroll
    for (int i = 4; i >= 0; --i) {
      for (int j = i + 1; j < 5; ++j) sums[i][5] -= sums[i][j] * sums[j][5];
      sums[i][5] *= sums[i][i];
      trial[i] = best[i] + sums[i][5];
    }
  }
  for (int i = 0; i < 5; ++i) parameters[i * fits + n] = best[i];
}
