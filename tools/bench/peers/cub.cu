// CUB's device layer, for cub.py. With null scratch space, each function only gives the size that it needs.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

extern "C" {

int sort(void* scratch, size_t* bytes, const float* input, float* output, int count, cudaStream_t stream) {
  return cub::DeviceRadixSort::SortKeys(scratch, *bytes, input, output, count, 0, 32, stream);
}

// The output has room for the indices, their first order, and the sorted keys.
int argsort(void* scratch, size_t* bytes, const float* input, long long* output, int count, cudaStream_t stream) {
  return cub::DeviceRadixSort::SortPairs(scratch, *bytes, input, reinterpret_cast<float*>(output + 2LL * count),
                                         output + count, output, count, 0, 32, stream);
}

int cumsum(void* scratch, size_t* bytes, const float* input, float* output, int count, cudaStream_t stream) {
  return cub::DeviceScan::InclusiveSum(scratch, *bytes, input, output, count, stream);
}

int histogram(void* scratch, size_t* bytes, const unsigned char* input, int* output, int count, cudaStream_t stream) {
  return cub::DeviceHistogram::HistogramEven(scratch, *bytes, input, output, 257, 0, 256, count, stream);
}

}  // extern "C"
