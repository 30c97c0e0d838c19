/* 8-bit grey bitmaps as Windows keeps them: bottom row first, each row padded to a multiple of four bytes. */
#ifndef BITMAP_H
#define BITMAP_H

#include "graft_loader.h"

/* Returns a failed call's status from the current function. */
#define TRY(call)                          \
  do {                                     \
    const graft_status status = (call);    \
    if (status != GRAFT_OK) return status; \
  } while (0)

/* bitmap_mark draws in this value, which bitmap_write shows as red. */
enum { BITMAP_RED = 255 };

typedef struct Bitmap {
  int rows;
  int columns;
  int stride;
  unsigned char* bits;
} Bitmap;

/* These three return 0 on failure. */
int bitmap_create(Bitmap* bitmap, int rows, int columns);
int bitmap_read(Bitmap* bitmap, const graft_path_char* path);
int bitmap_write(const Bitmap* bitmap, const graft_path_char* path);

void bitmap_free(Bitmap* bitmap);

/* Draws a frame around a box; what falls outside the bitmap is left out. */
void bitmap_mark(Bitmap* bitmap, int top, int left, int height, int width);

/* Graft takes the rows as they lie, so neither of these rearranges anything. */
graft_status bitmap_upload(const Bitmap* bitmap, graft_array array);
graft_status bitmap_download(Bitmap* bitmap, graft_array array);

#endif
