#include "bitmap.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#define OPEN(path, mode) _wfopen(path, L##mode)
#else
#define OPEN(path, mode) fopen(path, mode)
#endif

enum { LARGEST_SIDE = 16384, MARK_GAP = 10, MARK_THICKNESS = 5 };

/* What follows the letters "BM": the rest of BITMAPFILEHEADER, then BITMAPINFOHEADER. */
typedef struct Header {
  uint32_t file_bytes, reserved, bits_offset, info_bytes;
  int32_t width, height;
  uint16_t planes, depth;
  uint32_t compression, image_bytes, resolution[2], colours[2];
} Header;

static size_t byte_count(const Bitmap* bitmap) { return (size_t)bitmap->rows * (size_t)bitmap->stride; }

int bitmap_create(Bitmap* bitmap, int rows, int columns) {
  if (rows < 1 || columns < 1 || rows > LARGEST_SIDE || columns > LARGEST_SIDE) return 0;
  *bitmap = (Bitmap){rows, columns, (columns + 3) / 4 * 4, NULL};
  bitmap->bits = calloc(byte_count(bitmap), 1);
  return bitmap->bits != NULL;
}

void bitmap_free(Bitmap* bitmap) {
  free(bitmap->bits);
  bitmap->bits = NULL;
}

int bitmap_read(Bitmap* bitmap, const graft_path_char* path) {
  FILE* file = OPEN(path, "rb");
  if (!file) return 0;
  char magic[2];
  Header header;
  const int read = fread(magic, sizeof magic, 1, file) && magic[0] == 'B' && magic[1] == 'M' &&
                   fread(&header, sizeof header, 1, file) && header.depth == 8 && header.compression == 0 &&
                   fseek(file, (long)header.bits_offset, SEEK_SET) == 0 &&
                   bitmap_create(bitmap, header.height, header.width) &&
                   fread(bitmap->bits, byte_count(bitmap), 1, file);
  return fclose(file) == 0 && read;
}

int bitmap_write(const Bitmap* bitmap, const graft_path_char* path) {
  uint32_t palette[256];
  for (uint32_t grey = 0; grey < 256; ++grey) palette[grey] = grey * 0x010101U;
  palette[BITMAP_RED] = 0xff0000U;
  const uint32_t offset = 2 + sizeof(Header) + sizeof palette;
  const Header header = {.file_bytes = offset + (uint32_t)byte_count(bitmap),
                         .bits_offset = offset,
                         .info_bytes = 40,
                         .width = bitmap->columns,
                         .height = bitmap->rows,
                         .planes = 1,
                         .depth = 8};
  FILE* file = OPEN(path, "wb");
  if (!file) return 0;
  const int written = fwrite("BM", 2, 1, file) && fwrite(&header, sizeof header, 1, file) &&
                      fwrite(palette, sizeof palette, 1, file) && fwrite(bitmap->bits, byte_count(bitmap), 1, file);
  return fclose(file) == 0 && written;
}

void bitmap_mark(Bitmap* bitmap, int top, int left, int height, int width) {
  const int reach = MARK_GAP + MARK_THICKNESS;
  for (int y = -reach; y < height + reach; ++y) {
    for (int x = -reach; x < width + reach; ++x) {
      const int row = top + y;
      const int column = left + x;
      const int on_frame = y < -MARK_GAP || y >= height + MARK_GAP || x < -MARK_GAP || x >= width + MARK_GAP;
      if (on_frame && row >= 0 && row < bitmap->rows && column >= 0 && column < bitmap->columns) {
        bitmap->bits[(bitmap->rows - 1 - row) * bitmap->stride + column] = BITMAP_RED;
      }
    }
  }
}

graft_status bitmap_upload(const Bitmap* bitmap, graft_array array) {
  const graft_int64 strides[] = {-bitmap->stride, 1};
  return graft_array_upload(array, bitmap->bits, (graft_int64)byte_count(bitmap), strides, 2);
}

graft_status bitmap_download(Bitmap* bitmap, graft_array array) {
  const graft_int64 strides[] = {-bitmap->stride, 1};
  return graft_array_download(array, bitmap->bits, (graft_int64)byte_count(bitmap), strides, 2);
}
