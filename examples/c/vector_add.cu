extern "C" __global__ void vector_add(const float* a, const float* b, float* c, int count) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) c[at] = a[at] + b[at];
}
