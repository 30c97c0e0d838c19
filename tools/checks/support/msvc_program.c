/* Counts the coins as a Visual Studio program would, linked to graft.lib. With no C runtime to link, the photograph is
 * embedded, and the count is the exit status. */
#include "graft.h"

__declspec(dllimport) void __stdcall ExitProcess(unsigned status);

extern const unsigned char photograph[] __asm__("photograph");
__asm__(".data\nphotograph: .incbin \"graft/examples/data/coins.bmp\"\n.text");

int _fltused;

static const graft_int64 shape[] = {303, 384};
static const graft_int64 bottom_up[] = {-384, 1};
static const int header_bytes = 1078;

static void check(graft_status status) {
  if (status != GRAFT_OK) ExitProcess(100 + status);
}

static graft_array apply(graft_context gpu, const char* text, graft_array first, graft_array second) {
  const graft_array inputs[] = {first, second};
  graft_formula formula;
  graft_array result;
  check(graft_formula_create(gpu, text, &formula));
  check(graft_formula_apply(formula, inputs, 2, 0, &result));
  return result;
}

void start(void) {
  graft_context gpu;
  graft_array raw, lighting, flat, level, mask, labels;
  graft_int64 count;
  check(graft_context_create(GRAFT_DEVICE_AUTO, &gpu));
  check(graft_array_create(gpu, GRAFT_U8, shape, 2, &raw));
  check(graft_array_upload(raw, photograph + header_bytes, 303 * 384, bottom_up, 2));
  check(graft_open(raw, 101, 101, 0, 0, GRAFT_BORDER_MIRROR, 0, 0, &lighting));
  flat = apply(gpu, "u8(raw - lighting)", raw, lighting);
  check(graft_otsu(flat, 0, &level));
  check(graft_median(apply(gpu, "flat > level", flat, level), 9, 9, GRAFT_BORDER_MIRROR, 0, 0, &mask));
  check(graft_label(mask, 8, &count, 0, &labels));
  ExitProcess((unsigned)count);
}
