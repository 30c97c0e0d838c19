/* Inspects a part for defects and writes a picture with them marked. It fails unless it finds just the planted ones.
 *
 *   inspection LIBRARY PICTURE.bmp MARKED.bmp
 *
 * LIBRARY is graft.dll or libgraft.so, and PICTURE an 8-bit grey bitmap that serves as the part. */
#include <stdio.h>
#include <stdlib.h>

#include "scene.h"

enum { TIMED_FRAMES = 10 };

static void print_report(const Report* report) {
  printf("The part lies at %+.2f rows, %+.2f columns (score %.3f).\n\n", report->shift[0], report->shift[1],
         report->score);
  printf("defect   area     row  column       box    grey: min  max   mean\n");
  for (int i = 0; i < report->listed; ++i) {
    const double* defect = report->defects[i];
    printf("%6d %6.0f %7.1f %7.1f %3.0f x %3.0f %12.0f %4.0f %6.1f\n", i + 1, defect[GRAFT_BLOB_AREA],
           defect[GRAFT_BLOB_ROW], defect[GRAFT_BLOB_COLUMN], defect[GRAFT_BLOB_HEIGHT], defect[GRAFT_BLOB_WIDTH],
           defect[GRAFT_BLOB_MINIMUM], defect[GRAFT_BLOB_MAXIMUM], defect[GRAFT_BLOB_MEAN]);
  }
}

static graft_status print_speed(graft_context context, const Inspector* inspector, const Bitmap* frame,
                                Report* report) {
  graft_fence start = NULL;
  graft_fence end = NULL;
  TRY(graft_fence_create(context, &start));
  for (int i = 0; i < TIMED_FRAMES; ++i) TRY(inspector_run(inspector, frame, report));
  TRY(graft_fence_create(context, &end));
  TRY(graft_context_wait(context));
  double milliseconds = 0;
  TRY(graft_fence_elapsed(start, end, &milliseconds));

  graft_device device = 0;
  char name[256];
  TRY(graft_context_device(context, &device));
  TRY(graft_device_name(device, name, sizeof name, NULL));
  printf("A frame of %d x %d takes %.2f ms on %s.\n", FRAME_ROWS, FRAME_COLUMNS, milliseconds / TIMED_FRAMES, name);
  return GRAFT_OK;
}

static graft_status print_profile(graft_context context, const Inspector* inspector, const Bitmap* frame,
                                  Report* report) {
  static char table[8192];
  graft_profile profile = NULL;
  TRY(graft_profile_begin(context));
  TRY(inspector_run(inspector, frame, report));
  TRY(graft_profile_end(context, &profile));
  TRY(graft_profile_table(profile, table, sizeof table, NULL));
  printf("\n%s\n", table);
  return GRAFT_OK;
}

static graft_status inspect(const graft_path_char* library, const Bitmap* picture, Bitmap* frame, Report* report) {
  graft_context context = NULL;
  Scene scene;
  Inspector inspector;
  TRY(graft_load(library));
  TRY(graft_context_create(GRAFT_DEVICE_AUTO, &context));
  TRY(scene_create(&scene, context, picture));
  TRY(scene_photograph(&scene, 7.3, -11.6, 1, frame));
  TRY(inspector_create(&inspector, context, &scene.recipe));
  TRY(inspector_run(&inspector, frame, report));
  TRY(print_speed(context, &inspector, frame, report));
  TRY(print_profile(context, &inspector, frame, report));
  return graft_context_close(context);
}

/* Returns why it failed, or null. */
static const char* run(graft_path_char* const* paths, Bitmap* picture, Bitmap* frame) {
  static Report report;
  static char message[1024];
  if (!bitmap_read(picture, paths[1])) return "PICTURE cannot be read as an 8-bit, bottom-up, uncompressed bitmap";
  if (!bitmap_create(frame, FRAME_ROWS, FRAME_COLUMNS)) return "out of memory";
  if (inspect(paths[0], picture, frame, &report) != GRAFT_OK) {
    graft_last_error(message, sizeof message, NULL);
    return message;
  }
  print_report(&report);
  inspector_mark(&report, frame);
  if (!bitmap_write(frame, paths[2])) return "MARKED cannot be written";
  const int found = scene_count_found(&report);
  printf("\nFound %d of %d planted defects, and %d others.\n", found, PLANTED_DEFECTS, (int)report.count - found);
  return found == PLANTED_DEFECTS && report.count == found ? NULL : "the defects are not those that were planted";
}

#ifdef _WIN32
#define main wmain
#endif

int main(int count, graft_path_char** arguments) {
  Bitmap picture = {0};
  Bitmap frame = {0};
  const char* failure = count == 4 ? run(arguments + 1, &picture, &frame) : "expected LIBRARY PICTURE.bmp MARKED.bmp";
  bitmap_free(&picture);
  bitmap_free(&frame);
  if (failure) (void)fprintf(stderr, "inspection: %s\n", failure);
  return failure ? EXIT_FAILURE : EXIT_SUCCESS;
}
