/* The inspection pipeline: a camera's bitmap goes up, and only the table of defects comes back. */
#ifndef INSPECTOR_H
#define INSPECTOR_H

#include "bitmap.h"

enum { FRAME_ROWS = 2048, FRAME_COLUMNS = 2448, PATTERN_SIDE = 128, MOST_DEFECTS = 256 };

/* What a line is taught before it runs. The arrays have the frame's shape. */
typedef struct Recipe {
  graft_array golden; /* u8: a good part, evenly lit. */
  graft_array care;   /* bool: where a difference from it counts. */
  graft_array gain;   /* f32: undoes the uneven lighting. */
  int dark;           /* The camera's black level. */
  int least_contrast; /* Otsu's method splits even a good part's noise in two, so the threshold has a floor. */
  int pattern_row;    /* A distinctive square of the golden image, by which the part is located. */
  int pattern_column;
} Recipe;

typedef struct Report {
  double shift[2]; /* Rows and columns from the golden image to the part in the frame. */
  double score;    /* Near 1 if the part was found. */
  graft_int64 count;
  int listed;                                       /* The first so many defects, in the golden image's coordinates: */
  double defects[MOST_DEFECTS][GRAFT_BLOB_COLUMNS]; /* indexed by GRAFT_BLOB_AREA and so on. */
} Report;

/* The steps are recorded once, so a frame is one upload, one run and one download. Closing the context frees it all. */
typedef struct Inspector {
  Recipe recipe;
  graft_array raw, results;
  graft_array least_contrast; /* Of rank 0, so that it can change between frames. */
  graft_pipeline pipeline;
} Inspector;

graft_status inspector_create(Inspector* inspector, graft_context context, const Recipe* recipe);
graft_status inspector_run(const Inspector* inspector, const Bitmap* frame, Report* report);

/* Frames each listed defect, in red, where it lies in the camera's bitmap. */
void inspector_mark(const Report* report, Bitmap* frame);

#endif
