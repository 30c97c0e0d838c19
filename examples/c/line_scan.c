/* Inspects an endless web from a line-scan camera: flat-field, a filter across the seams, a threshold, and blobs that
 * span strips. Prints each defect's area, box and centroid.
 *
 *   line_scan LIBRARY */
#include <stdio.h>
#include <stdlib.h>

#include "bitmap.h"

enum { ROWS = 256, WIDTH = 8192, REACH = 2, CAPACITY = 1024, STRIPS = 4 };

/* The camera's columns differ in gain. The web has dark ellipses, and one scratch that never ends. */
static const char camera[] =
    "let row = first + y\n"
    "let is_spot = 4 * (row % 170 - 85)**2 + 49 * (x % 900 - 450)**2 < 14400\n"
    "let is_scratch = abs(x - 100 - row % 512 // 64) < 3\n"
    "raw[y, x] = (200 - 120 * (is_spot || is_scratch) + (row * 7 + x * 13) % 11) * (40 + x % 9) // 48";

typedef struct {
  graft_array raw, gain, flat, fresh, last_rows, carried, smooth, settled, mask, state, count, table;
  graft_formula expose, correct, threshold;
} Station;

static graft_status create(graft_context gpu, graft_type type, graft_int64 rows, graft_int64 columns,
                           graft_array* array) {
  const graft_int64 shape[] = {rows, columns};
  TRY(graft_array_create(gpu, type, shape, 2, array));
  return graft_array_fill(*array, 0);
}

/* `flat` holds the last rows of the strip before and then the new ones, so the results lag by REACH rows. */
static graft_status set_up(graft_context gpu, Station* s) {
  graft_formula calibrate = NULL;
  TRY(create(gpu, GRAFT_U8, ROWS, WIDTH, &s->raw));
  TRY(create(gpu, GRAFT_F32, 1, WIDTH, &s->gain));
  TRY(create(gpu, GRAFT_U8, ROWS + 2 * REACH, WIDTH, &s->flat));
  TRY(create(gpu, GRAFT_U8, ROWS + 2 * REACH, WIDTH, &s->smooth));
  TRY(create(gpu, GRAFT_BOOL, ROWS, WIDTH, &s->mask));
  TRY(create(gpu, GRAFT_F64, WIDTH, GRAFT_BLOB_STREAM_PER_COLUMN, &s->state));
  TRY(create(gpu, GRAFT_F64, CAPACITY, GRAFT_BLOB_COLUMNS, &s->table));
  TRY(graft_array_create(gpu, GRAFT_I64, NULL, 0, &s->count));
  TRY(graft_array_fill(s->flat, 205));
  TRY(graft_array_slice(s->flat, 0, 0, 2 * REACH, 1, &s->carried));
  TRY(graft_array_slice(s->flat, 0, 2 * REACH, ROWS, 1, &s->fresh));
  TRY(graft_array_slice(s->flat, 0, ROWS, 2 * REACH, 1, &s->last_rows));
  TRY(graft_array_slice(s->smooth, 0, REACH, ROWS, 1, &s->settled));
  TRY(graft_formula_create(gpu, "gain[y, x] = 48 / (40 + x % 9)", &calibrate));
  TRY(graft_formula_set_array(calibrate, "gain", s->gain));
  TRY(graft_formula_run(calibrate));
  TRY(graft_formula_create(gpu, camera, &s->expose));
  TRY(graft_formula_set_array(s->expose, "raw", s->raw));
  TRY(graft_formula_create(gpu, "raw * gain", &s->correct));
  return graft_formula_create(gpu, "smooth < 145", &s->threshold);
}

static graft_status inspect(const Station* s, int is_last) {
  const graft_array inputs[] = {s->raw, s->gain};
  TRY(graft_copy(s->last_rows, s->carried));
  TRY(graft_formula_apply(s->correct, inputs, 2, s->fresh, NULL));
  TRY(graft_box(s->flat, 2 * REACH + 1, 2 * REACH + 1, GRAFT_BORDER_NEAREST, 0, s->smooth, NULL));
  TRY(graft_formula_apply(s->threshold, &s->settled, 1, s->mask, NULL));
  return graft_blob_stream_push_fixed(s->mask, s->state, CAPACITY, s->count, NULL, 8, is_last, s->table, NULL);
}

static graft_status report(const Station* s) {
  static double table[CAPACITY][GRAFT_BLOB_COLUMNS];
  graft_int64 count = 0;
  TRY(graft_array_download(s->count, &count, sizeof count, NULL, 0));
  TRY(graft_array_download(s->table, table, sizeof table, NULL, 0));
  if (count > CAPACITY) printf("Too many defects: some are not listed\n");
  for (int row = 0; row < count && row < CAPACITY; ++row) {
    const double* blob = table[row];
    printf("%.0f pixels in %.0f x %.0f at %.2f, %.2f\n", blob[GRAFT_BLOB_AREA], blob[GRAFT_BLOB_HEIGHT],
           blob[GRAFT_BLOB_WIDTH], blob[GRAFT_BLOB_ROW] - REACH, blob[GRAFT_BLOB_COLUMN]);
  }
  return GRAFT_OK;
}

static graft_status run(const graft_path_char* library) {
  graft_context gpu = NULL;
  Station station;
  TRY(graft_load(library));
  TRY(graft_context_create(GRAFT_DEVICE_AUTO, &gpu));
  TRY(set_up(gpu, &station));
  for (int strip = 0; strip < STRIPS; ++strip) {
    TRY(graft_formula_set_integer(station.expose, "first", strip * ROWS));
    TRY(graft_formula_run(station.expose));
    TRY(inspect(&station, strip + 1 == STRIPS));
    TRY(report(&station));
  }
  return graft_context_close(gpu);
}

#ifdef _WIN32
#define main wmain
#endif

int main(int count, graft_path_char** arguments) {
  char message[2048] = "expected LIBRARY";
  if (count == 2 && run(arguments[1]) == GRAFT_OK) return EXIT_SUCCESS;
  if (count == 2) graft_last_error(message, sizeof message, NULL);
  (void)fprintf(stderr, "line_scan: %s\n", message);
  return EXIT_FAILURE;
}
