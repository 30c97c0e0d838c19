/* Evens out a photograph's lighting, thresholds it, and counts the coins.
 *
 *   coins LIBRARY examples/data/coins.bmp MASK.bmp */
#include <stdio.h>
#include <stdlib.h>

#include "bitmap.h"

/* Runs a formula of two arrays. */
static graft_status combine(graft_context gpu, const char* text, graft_array a, graft_array b, graft_array* result) {
  graft_formula formula = NULL;
  const graft_array inputs[] = {a, b};
  TRY(graft_formula_create(gpu, text, &formula));
  return graft_formula_apply(formula, inputs, b ? 2 : 1, NULL, result);
}

static graft_status read_number(graft_array array, double* number) {
  TRY(graft_convert(array, GRAFT_F64, NULL, &array));
  return graft_array_download(array, number, sizeof *number, NULL, 0);
}

static graft_status count_coins(graft_context gpu, Bitmap* bitmap) {
  const graft_int64 shape[] = {bitmap->rows, bitmap->columns};
  graft_array raw, lighting, flat, level, mask, labels, share;
  graft_int64 count = 0;
  TRY(graft_array_create(gpu, GRAFT_U8, shape, 2, &raw));
  TRY(bitmap_upload(bitmap, raw));
  /* No coin is as wide as this window, so only the table is left. */
  TRY(graft_open(raw, 101, 101, NULL, 0, GRAFT_BORDER_MIRROR, 0, NULL, &lighting));
  TRY(combine(gpu, "u8(raw - lighting)", raw, lighting, &flat));
  TRY(graft_otsu(flat, NULL, &level));
  TRY(combine(gpu, "u8(254 * (flat > level))", flat, level, &mask));
  TRY(graft_median(mask, 9, 9, GRAFT_BORDER_MIRROR, 0, mask, NULL));
  TRY(graft_label(mask, 8, &count, NULL, &labels));
  TRY(combine(gpu, "mean(mask > 0)", mask, NULL, &share));

  graft_device device = 0;
  char name[256];
  double threshold = 0, covered = 0;
  TRY(graft_context_device(gpu, &device));
  TRY(graft_device_name(device, name, sizeof name, NULL));
  TRY(read_number(level, &threshold));
  TRY(read_number(share, &covered));
  printf("Device: %s\nThreshold %.0f: %d coins cover %.0f%% of the picture\n", name, threshold, (int)count,
         100 * covered);
  return bitmap_download(bitmap, mask);
}

static const char* run(graft_path_char* const* paths, Bitmap* bitmap) {
  static char message[2048];
  graft_context gpu = NULL;
  if (!bitmap_read(bitmap, paths[1])) return "the photograph cannot be read as an 8-bit bitmap";
  if (graft_load(paths[0]) || graft_context_create(GRAFT_DEVICE_AUTO, &gpu) || count_coins(gpu, bitmap)) {
    graft_last_error(message, sizeof message, NULL);
    return message;
  }
  graft_context_close(gpu);
  return bitmap_write(bitmap, paths[2]) ? NULL : "the mask cannot be written";
}

#ifdef _WIN32
#define main wmain
#endif

int main(int count, graft_path_char** arguments) {
  Bitmap bitmap = {0};
  const char* failure = count == 4 ? run(arguments + 1, &bitmap) : "expected LIBRARY PHOTOGRAPH.bmp MASK.bmp";
  bitmap_free(&bitmap);
  if (failure) (void)fprintf(stderr, "coins: %s\n", failure);
  return failure ? EXIT_FAILURE : EXIT_SUCCESS;
}
