#include "inspector.h"

static graft_status create_arrays(Inspector* self, graft_context context) {
  const graft_int64 frame[] = {FRAME_ROWS, FRAME_COLUMNS};
  const graft_int64 positions[] = {FRAME_ROWS - PATTERN_SIDE + 1, FRAME_COLUMNS - PATTERN_SIDE + 1};
  const graft_int64 one_peak[] = {1, 3};
  graft_array* const images[] = {&self->raw,        &self->flat, &self->aligned, &self->smooth,
                                 &self->difference, &self->mask, &self->closed};
  for (size_t i = 0; i < sizeof images / sizeof images[0]; ++i) {
    TRY(graft_array_create(context, GRAFT_U8, frame, 2, images[i]));
  }
  TRY(graft_array_create(context, GRAFT_I32, frame, 2, &self->labels));
  TRY(graft_array_create(context, GRAFT_F32, positions, 2, &self->scores));
  TRY(graft_array_create(context, GRAFT_F64, one_peak, 2, &self->peak));
  TRY(graft_array_create(context, GRAFT_F64, NULL, 0, &self->level));

  graft_array band = NULL;
  TRY(graft_array_slice(self->recipe.golden, 0, self->recipe.pattern_row, PATTERN_SIDE, 1, &band));
  TRY(graft_array_slice(band, 1, self->recipe.pattern_column, PATTERN_SIDE, 1, &self->pattern));
  return graft_release(band);
}

static graft_status create_formulas(Inspector* self, graft_context context) {
  TRY(graft_formula_create(context, "flat = (raw - dark) * gain", &self->correct));
  TRY(graft_formula_set_array(self->correct, "raw", self->raw));
  TRY(graft_formula_set_integer(self->correct, "dark", self->recipe.dark));
  TRY(graft_formula_set_array(self->correct, "gain", self->recipe.gain));
  TRY(graft_formula_set_array(self->correct, "flat", self->flat));

  TRY(graft_formula_create(context, "difference = where(care, abs(smooth - golden), 0)", &self->compare));
  TRY(graft_formula_set_array(self->compare, "care", self->recipe.care));
  TRY(graft_formula_set_array(self->compare, "smooth", self->smooth));
  TRY(graft_formula_set_array(self->compare, "golden", self->recipe.golden));
  TRY(graft_formula_set_array(self->compare, "difference", self->difference));

  TRY(graft_formula_create(context, "mask = difference > max(i32(level), least)", &self->threshold));
  TRY(graft_formula_set_array(self->threshold, "difference", self->difference));
  TRY(graft_formula_set_array(self->threshold, "level", self->level));
  TRY(graft_formula_set_integer(self->threshold, "least", self->recipe.least_contrast));
  return graft_formula_set_array(self->threshold, "mask", self->mask);
}

graft_status inspector_create(Inspector* inspector, graft_context context, const Recipe* recipe) {
  inspector->recipe = *recipe;
  TRY(create_arrays(inspector, context));
  return create_formulas(inspector, context);
}

/* Finds the part and lays it over the golden image. */
static graft_status align(const Inspector* self, Report* report) {
  double peak[3];
  TRY(graft_match_template(self->flat, self->pattern, self->scores, NULL));
  TRY(graft_find_peaks(self->scores, 1, 1, self->peak, NULL));
  TRY(graft_array_download(self->peak, peak, sizeof peak, NULL, 0));
  report->shift[0] = peak[0] - self->recipe.pattern_row;
  report->shift[1] = peak[1] - self->recipe.pattern_column;
  report->score = peak[2];
  const double matrix[] = {1, 0, report->shift[0], 0, 1, report->shift[1]};
  return graft_warp(self->flat, matrix, 6, FRAME_ROWS, FRAME_COLUMNS, GRAFT_INTERPOLATION_LINEAR, GRAFT_BORDER_NEAREST,
                    0, self->aligned, NULL);
}

/* Closing joins the pieces of one defect, and opening removes specks. */
static graft_status segment(const Inspector* self) {
  TRY(graft_median(self->aligned, 3, 3, GRAFT_BORDER_MIRROR, 0, self->smooth, NULL));
  TRY(graft_formula_run(self->compare));
  TRY(graft_otsu(self->difference, self->level, NULL));
  TRY(graft_formula_run(self->threshold));
  TRY(graft_close(self->mask, 5, 5, NULL, 0, GRAFT_BORDER_MIRROR, 0, self->closed, NULL));
  return graft_open(self->closed, 3, 3, NULL, 0, GRAFT_BORDER_MIRROR, 0, self->mask, NULL);
}

static graft_status measure(const Inspector* self, Report* report) {
  TRY(graft_label(self->mask, 8, &report->count, self->labels, NULL));
  report->listed = report->count < MOST_DEFECTS ? (int)report->count : MOST_DEFECTS;
  graft_array table = NULL;
  TRY(graft_blobs(self->labels, report->listed, self->smooth, NULL, &table));
  TRY(graft_array_download(table, report->defects, report->listed * (graft_int64)sizeof report->defects[0], NULL, 0));
  return graft_release(table);
}

graft_status inspector_run(const Inspector* inspector, const Bitmap* frame, Report* report) {
  TRY(bitmap_upload(frame, inspector->raw));
  TRY(graft_formula_run(inspector->correct));
  TRY(align(inspector, report));
  TRY(segment(inspector));
  return measure(inspector, report);
}

void inspector_mark(const Report* report, Bitmap* frame) {
  for (int i = 0; i < frame->rows * frame->stride; ++i) {
    if (frame->bits[i] == BITMAP_RED) frame->bits[i] = BITMAP_RED - 1;
  }
  for (int i = 0; i < report->listed; ++i) {
    const double* defect = report->defects[i];
    bitmap_mark(frame, (int)(defect[GRAFT_BLOB_TOP] + report->shift[0]),
                (int)(defect[GRAFT_BLOB_LEFT] + report->shift[1]), (int)defect[GRAFT_BLOB_HEIGHT],
                (int)defect[GRAFT_BLOB_WIDTH]);
  }
}
