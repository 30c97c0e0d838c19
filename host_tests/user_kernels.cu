extern "C" __global__ void scale(float* values, float factor, long long count) {
  const long long at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) values[at] *= factor;
}
