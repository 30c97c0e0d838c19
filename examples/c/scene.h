/* Stands in for the production line: makes a recipe from a picture, and photographs a flawed copy of it. */
#ifndef SCENE_H
#define SCENE_H

#include "inspector.h"

enum { PLANTED_DEFECTS = 6 };

typedef struct Scene {
  Recipe recipe;
  graft_array flawed, moved, exposed;
  graft_formula expose;
} Scene;

graft_status scene_create(Scene* scene, graft_context context, const Bitmap* picture);

/* Fills a bitmap of the frame's size with the flawed part: displaced, unevenly lit and noisy. */
graft_status scene_photograph(const Scene* scene, double row_shift, double column_shift, int seed, Bitmap* frame);

/* How many of the planted defects the report lists, each within a pixel of its place. */
int scene_count_found(const Report* report);

#endif
