/* Runs the program's own CUDA kernel, vector_add.cu. graft_embed_cuda puts it in the program, which links no CUDA.
 *
 *   vector_add LIBRARY */
#include <stdio.h>
#include <stdlib.h>

#include "bitmap.h"

extern const unsigned long long vector_add_image[];
extern const long long vector_add_image_bytes;

enum { COUNT = 100000, THREADS = 256 };

static graft_status add(const graft_path_char* library, float* values) {
  const graft_int64 count = COUNT, blocks = (COUNT + THREADS - 1) / THREADS, threads = THREADS;
  graft_context gpu;
  graft_module module;
  graft_kernel kernel;
  graft_array arrays[3];
  TRY(graft_load(library));
  TRY(graft_context_create(GRAFT_DEVICE_GPU, &gpu));
  TRY(graft_module_load(gpu, vector_add_image, vector_add_image_bytes, &module));
  TRY(graft_kernel_create(module, "vector_add", &kernel));
  for (int i = 0; i < 3; ++i) {
    TRY(graft_array_create(gpu, GRAFT_F32, &count, 1, &arrays[i]));
    TRY(graft_kernel_set_array(kernel, i, arrays[i]));
  }
  TRY(graft_kernel_set_integer(kernel, 3, GRAFT_I32, count));
  TRY(graft_array_upload(arrays[0], values, COUNT * sizeof *values, NULL, 0));
  TRY(graft_array_fill(arrays[1], 0.5));
  TRY(graft_kernel_launch(kernel, &blocks, 1, &threads, 1, 0));
  TRY(graft_array_download(arrays[2], values, COUNT * sizeof *values, NULL, 0));
  return graft_context_close(gpu);
}

#ifdef _WIN32
#define main wmain
#endif

int main(int count, graft_path_char** arguments) {
  static float values[COUNT];
  char message[2048] = "expected LIBRARY";
  for (int i = 0; i < COUNT; ++i) values[i] = (float)i;
  if (count != 2 || add(arguments[1], values) != GRAFT_OK) {
    if (count == 2) graft_last_error(message, sizeof message, NULL);
    (void)fprintf(stderr, "vector_add: %s\n", message);
    return EXIT_FAILURE;
  }
  int right = 0;
  for (int i = 0; i < COUNT; ++i) right += values[i] == (float)i + 0.5F;
  printf("%d of %d sums are right.\n", right, COUNT);
  return right == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
