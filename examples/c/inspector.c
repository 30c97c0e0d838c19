#include "inspector.h"

/* A row of the place, the score and the count, and then the table of defects. */
enum { RESULT_ROWS = 1 + MOST_DEFECTS, RESULT_SCORE = 2, RESULT_COUNT = 3 };

/* What is made while recording. Once it is released, its arrays are the pipeline's to share out. */
typedef struct Steps {
  graft_array summary, peak, count, table, band, pattern;
  graft_array flat, scores, found, matrix, aligned, smooth, difference, level, mask, closed, cleaned, labels;
  graft_formula correct, place, compare, threshold;
} Steps;

static graft_status make_views(const Inspector* self, Steps* made) {
  TRY(graft_array_select(self->results, 0, 0, &made->summary));
  TRY(graft_array_slice(made->summary, 0, 0, 3, 1, &made->peak));
  TRY(graft_array_select(made->summary, 0, RESULT_COUNT, &made->count));
  TRY(graft_array_slice(self->results, 0, 1, MOST_DEFECTS, 1, &made->table));
  TRY(graft_array_slice(self->recipe.golden, 0, self->recipe.pattern_row, PATTERN_SIDE, 1, &made->band));
  return graft_array_slice(made->band, 1, self->recipe.pattern_column, PATTERN_SIDE, 1, &made->pattern);
}

static graft_status correct(const Inspector* self, graft_context context, Steps* made) {
  const graft_array inputs[] = {self->raw, self->recipe.gain};
  TRY(graft_formula_create(context, "u8((raw - dark) * gain)", &made->correct));
  TRY(graft_formula_set_integer(made->correct, "dark", self->recipe.dark));
  return graft_formula_apply(made->correct, inputs, 2, NULL, &made->flat);
}

/* Finds the part and lays it over the golden image. */
static graft_status align(const Inspector* self, graft_context context, Steps* made) {
  TRY(graft_match_template(made->flat, made->pattern, NULL, &made->scores));
  TRY(graft_find_peaks(made->scores, 1, 1, NULL, &made->found));
  TRY(graft_formula_create(context,
                           "let down = found[0, 0] - row; let across = found[0, 1] - column\n"
                           "peak[:] = [down, across, found[0, 2]]\n"
                           "matrix[:, :] = [[1, 0, down], [0, 1, across]]",
                           &made->place));
  const graft_int64 affine[] = {2, 3};
  TRY(graft_array_create(context, GRAFT_F64, affine, 2, &made->matrix));
  TRY(graft_formula_set_array(made->place, "found", made->found));
  TRY(graft_formula_set_integer(made->place, "row", self->recipe.pattern_row));
  TRY(graft_formula_set_integer(made->place, "column", self->recipe.pattern_column));
  TRY(graft_formula_set_array(made->place, "peak", made->peak));
  TRY(graft_formula_set_array(made->place, "matrix", made->matrix));
  TRY(graft_formula_run(made->place));
  return graft_warp_by(made->flat, made->matrix, FRAME_ROWS, FRAME_COLUMNS, GRAFT_INTERPOLATION_LINEAR,
                       GRAFT_BORDER_NEAREST, 0, NULL, &made->aligned);
}

/* Closing joins the pieces of one defect, and opening removes specks. */
static graft_status segment(const Inspector* self, graft_context context, Steps* made) {
  TRY(graft_median(made->aligned, 3, 3, GRAFT_BORDER_MIRROR, 0, NULL, &made->smooth));
  const graft_array compared[] = {self->recipe.care, made->smooth, self->recipe.golden};
  TRY(graft_formula_create(context, "u8(where(care, abs(smooth - golden), 0))", &made->compare));
  TRY(graft_formula_apply(made->compare, compared, 3, NULL, &made->difference));
  TRY(graft_otsu(made->difference, NULL, &made->level));
  const graft_array levels[] = {made->difference, made->level, self->least_contrast};
  TRY(graft_formula_create(context, "difference > max(i32(level), least)", &made->threshold));
  TRY(graft_formula_apply(made->threshold, levels, 3, NULL, &made->mask));
  TRY(graft_close(made->mask, 5, 5, NULL, 0, GRAFT_BORDER_MIRROR, 0, NULL, &made->closed));
  return graft_open(made->closed, 3, 3, NULL, 0, GRAFT_BORDER_MIRROR, 0, NULL, &made->cleaned);
}

static graft_status take_steps(const Inspector* self, graft_context context, Steps* made) {
  TRY(make_views(self, made));
  TRY(correct(self, context, made));
  TRY(align(self, context, made));
  TRY(segment(self, context, made));
  TRY(graft_label_fixed(made->cleaned, made->count, 8, NULL, &made->labels));
  return graft_blobs(made->labels, MOST_DEFECTS, made->smooth, made->table, NULL);
}

static void release_steps(const Steps* made) {
  void* const handles[] = {made->summary,    made->peak,   made->count,   made->table,    made->band,    made->pattern,
                           made->flat,       made->scores, made->found,   made->matrix,   made->aligned, made->smooth,
                           made->difference, made->level,  made->mask,    made->closed,   made->cleaned, made->labels,
                           made->correct,    made->place,  made->compare, made->threshold};
  for (size_t i = 0; i < sizeof handles / sizeof handles[0]; ++i) graft_release(handles[i]);
}

graft_status inspector_create(Inspector* inspector, graft_context context, const Recipe* recipe) {
  const graft_int64 results[] = {RESULT_ROWS, GRAFT_BLOB_COLUMNS};
  inspector->recipe = *recipe;
  TRY(graft_convert(recipe->golden, GRAFT_U8, NULL, &inspector->raw));
  TRY(graft_array_create(context, GRAFT_F64, results, 2, &inspector->results));
  TRY(graft_array_create(context, GRAFT_I32, NULL, 0, &inspector->least_contrast));
  TRY(graft_array_fill(inspector->least_contrast, recipe->least_contrast));

  Steps made = {0};
  TRY(graft_record_begin(context));
  const graft_status status = take_steps(inspector, context, &made);
  release_steps(&made);
  TRY(graft_record_end(context, &inspector->pipeline));
  return status;
}

graft_status inspector_run(const Inspector* inspector, const Bitmap* frame, Report* report) {
  double results[RESULT_ROWS][GRAFT_BLOB_COLUMNS];
  TRY(bitmap_upload(frame, inspector->raw));
  TRY(graft_pipeline_run(inspector->pipeline));
  TRY(graft_array_download(inspector->results, results, sizeof results, NULL, 0));

  report->shift[0] = results[0][0];
  report->shift[1] = results[0][1];
  report->score = results[0][RESULT_SCORE];
  report->count = (graft_int64)results[0][RESULT_COUNT];
  report->listed = report->count < MOST_DEFECTS ? (int)report->count : MOST_DEFECTS;
  for (int i = 0; i < report->listed; ++i) {
    for (int column = 0; column < GRAFT_BLOB_COLUMNS; ++column) report->defects[i][column] = results[1 + i][column];
  }
  return GRAFT_OK;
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
