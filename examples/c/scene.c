#include "scene.h"

/* Ellipses: row, column, half the height, half the width, change of grey. */
static const float planted[PLANTED_DEFECTS][5] = {{330, 1010, 14, 14, -55}, {560, 1850, 3, 90, 55},
                                                  {850, 310, 6, 6, -55},    {1330, 1370, 70, 3, -55},
                                                  {1560, 690, 12, 24, 55},  {1790, 2240, 9, 5, -55}};

static const char* const teach_text =
    "let down = y / size(picture, 0) - 0.5; let across = x / size(picture, 1) - 0.5\n"
    "golden[y, x] = 60 + picture[y, x] / 2\n"
    "gain[y, x] = 1.1 + down**2 + across**2\n"
    "care[y, x] = max(abs(down), abs(across)) < 0.48";

static const char* const plant_text =
    "let grey = f32(golden[y, x])\n"
    "for d in 0..size(planted, 0) {\n"
    "  let distance = ((y - planted[d, 0]) / planted[d, 2])**2 + ((x - planted[d, 1]) / planted[d, 3])**2\n"
    "  grey = grey + where(distance < 1, planted[d, 4], 0)\n"
    "}\n"
    "flawed[y, x] = grey";

static const char* const expose_text = "exposed[y, x] = dark + moved[y, x] / gain[y, x] + 2 * normalf(seed, y, x)";

static graft_status create_image(graft_context context, graft_type type, graft_array* image) {
  const graft_int64 shape[] = {FRAME_ROWS, FRAME_COLUMNS};
  return graft_array_create(context, type, shape, 2, image);
}

static graft_status teach(Recipe* recipe, graft_context context, const Bitmap* picture) {
  const graft_int64 shape[] = {picture->rows, picture->columns};
  graft_array small = NULL;
  graft_array large = NULL;
  TRY(graft_array_create(context, GRAFT_U8, shape, 2, &small));
  TRY(bitmap_upload(picture, small));
  TRY(graft_resize(small, FRAME_ROWS, FRAME_COLUMNS, GRAFT_INTERPOLATION_CUBIC, NULL, &large));

  *recipe = (Recipe){.dark = 12, .least_contrast = 25, .pattern_row = 760, .pattern_column = 1230};
  TRY(create_image(context, GRAFT_U8, &recipe->golden));
  TRY(create_image(context, GRAFT_F32, &recipe->gain));
  TRY(create_image(context, GRAFT_BOOL, &recipe->care));
  graft_formula formula = NULL;
  TRY(graft_formula_create(context, teach_text, &formula));
  TRY(graft_formula_set_array(formula, "picture", large));
  TRY(graft_formula_set_array(formula, "golden", recipe->golden));
  TRY(graft_formula_set_array(formula, "gain", recipe->gain));
  TRY(graft_formula_set_array(formula, "care", recipe->care));
  return graft_formula_run(formula);
}

static graft_status plant(Scene* scene, graft_context context) {
  const graft_int64 shape[] = {PLANTED_DEFECTS, 5};
  graft_array table = NULL;
  TRY(graft_array_create(context, GRAFT_F32, shape, 2, &table));
  TRY(graft_array_upload(table, planted, sizeof planted, NULL, 0));
  TRY(create_image(context, GRAFT_U8, &scene->flawed));
  graft_formula formula = NULL;
  TRY(graft_formula_create(context, plant_text, &formula));
  TRY(graft_formula_set_array(formula, "golden", scene->recipe.golden));
  TRY(graft_formula_set_array(formula, "planted", table));
  TRY(graft_formula_set_array(formula, "flawed", scene->flawed));
  return graft_formula_run(formula);
}

graft_status scene_create(Scene* scene, graft_context context, const Bitmap* picture) {
  TRY(teach(&scene->recipe, context, picture));
  TRY(plant(scene, context));
  TRY(create_image(context, GRAFT_U8, &scene->moved));
  TRY(create_image(context, GRAFT_U8, &scene->exposed));
  TRY(graft_formula_create(context, expose_text, &scene->expose));
  TRY(graft_formula_set_integer(scene->expose, "dark", scene->recipe.dark));
  TRY(graft_formula_set_array(scene->expose, "moved", scene->moved));
  TRY(graft_formula_set_array(scene->expose, "gain", scene->recipe.gain));
  return graft_formula_set_array(scene->expose, "exposed", scene->exposed);
}

graft_status scene_photograph(const Scene* scene, double row_shift, double column_shift, int seed, Bitmap* frame) {
  const double matrix[] = {1, 0, -row_shift, 0, 1, -column_shift};
  TRY(graft_warp(scene->flawed, matrix, 6, FRAME_ROWS, FRAME_COLUMNS, GRAFT_INTERPOLATION_LINEAR, GRAFT_BORDER_MIRROR,
                 0, scene->moved, NULL));
  TRY(graft_formula_set_integer(scene->expose, "seed", seed));
  TRY(graft_formula_run(scene->expose));
  return bitmap_download(frame, scene->exposed);
}

int scene_count_found(const Report* report) {
  int found = 0;
  for (int p = 0; p < PLANTED_DEFECTS; ++p) {
    for (int i = 0; i < report->listed; ++i) {
      const double down = report->defects[i][GRAFT_BLOB_ROW] - planted[p][0];
      const double across = report->defects[i][GRAFT_BLOB_COLUMN] - planted[p][1];
      found += down * down + across * across < 1;
    }
  }
  return found;
}
