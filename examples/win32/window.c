/* A window that inspects a part again whenever its slider moves.
 *
 *   window [LIBRARY PICTURE.bmp]
 *
 * By default graft.dll and coins.bmp lie beside the program. Graft is not linked: graft_load calls LoadLibrary. */
#include <windows.h>

#include <commctrl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

enum { SHRINK = 4, VIEW_WIDTH = FRAME_COLUMNS / SHRINK, VIEW_HEIGHT = FRAME_ROWS / SHRINK };
enum { MARGIN = 8, ROW_HEIGHT = 28, CAPTION_WIDTH = 120, MOST_CONTRAST = 80 };
enum { SLIDER = 100, CAPTION, RESULT };

static struct {
  Bitmap frame;
  Inspector inspector;
  Report report;
  char device[256];
  BOOL stale; /* Inspecting only when the window is painted skips the positions that a fast drag passes. */
} app;

static graft_status start(const wchar_t* library, const Bitmap* picture) {
  graft_context context = NULL;
  graft_device device = 0;
  Scene scene;
  TRY(graft_load(library));
  TRY(graft_context_create(GRAFT_DEVICE_AUTO, &context));
  TRY(graft_context_device(context, &device));
  TRY(graft_device_name(device, app.device, sizeof app.device, NULL));
  TRY(scene_create(&scene, context, picture));
  TRY(scene_photograph(&scene, 7.3, -11.6, 1, &app.frame));
  return inspector_create(&app.inspector, context, &scene.recipe);
}

/* Graft's texts are UTF-8. */
static const wchar_t* widened(const char* text) {
  static wchar_t wide[2048];
  MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, ARRAYSIZE(wide));
  return wide;
}

static const wchar_t* last_error(void) {
  char message[2048];
  graft_last_error(message, sizeof message, NULL);
  return widened(message);
}

static void inspect(HWND window) {
  const int contrast = (int)SendDlgItemMessageW(window, SLIDER, TBM_GETPOS, 0, 0);
  char text[512];
  (void)snprintf(text, sizeof text, "Least contrast: %d", contrast);
  SetDlgItemTextW(window, CAPTION, widened(text));

  if (graft_array_fill(app.inspector.least_contrast, contrast) != GRAFT_OK ||
      inspector_run(&app.inspector, &app.frame, &app.report) != GRAFT_OK) {
    app.report.listed = 0;
    SetDlgItemTextW(window, RESULT, last_error());
    return;
  }
  (void)snprintf(text, sizeof text, "%d defects in %d x %d pixels, on %s", (int)app.report.count, FRAME_ROWS,
                 FRAME_COLUMNS, app.device);
  SetDlgItemTextW(window, RESULT, widened(text));
}

static void draw_frame(HDC canvas) {
  struct {
    BITMAPINFOHEADER header;
    DWORD palette[256];
  } info = {{sizeof info.header, FRAME_COLUMNS, FRAME_ROWS, 1, 8, BI_RGB}};
  for (DWORD level = 0; level < 256; ++level) info.palette[level] = level * 0x010101;
  SetStretchBltMode(canvas, HALFTONE);
  StretchDIBits(canvas, 0, 0, VIEW_WIDTH, VIEW_HEIGHT, 0, 0, FRAME_COLUMNS, FRAME_ROWS, app.frame.bits,
                (const BITMAPINFO*)&info, DIB_RGB_COLORS, SRCCOPY);
}

static void draw_defects(HDC canvas) {
  HPEN red = CreatePen(PS_SOLID, 2, RGB(255, 40, 40));
  HGDIOBJ before = SelectObject(canvas, red);
  SelectObject(canvas, GetStockObject(NULL_BRUSH));
  for (int i = 0; i < app.report.listed; ++i) {
    const double* defect = app.report.defects[i];
    const int top = (int)(defect[GRAFT_BLOB_TOP] + app.report.shift[0]) / SHRINK;
    const int left = (int)(defect[GRAFT_BLOB_LEFT] + app.report.shift[1]) / SHRINK;
    Rectangle(canvas, left - MARGIN, top - MARGIN, left + (int)defect[GRAFT_BLOB_WIDTH] / SHRINK + MARGIN,
              top + (int)defect[GRAFT_BLOB_HEIGHT] / SHRINK + MARGIN);
  }
  SelectObject(canvas, before);
  DeleteObject(red);
}

static void paint(HWND window) {
  if (app.stale) inspect(window);
  app.stale = FALSE;
  PAINTSTRUCT painting;
  HDC canvas = BeginPaint(window, &painting);
  IntersectClipRect(canvas, 0, 0, VIEW_WIDTH, VIEW_HEIGHT);
  draw_frame(canvas);
  draw_defects(canvas);
  EndPaint(window, &painting);
}

static HWND add_control(HWND window, const wchar_t* kind, INT_PTR id, DWORD style, int left, int row) {
  const int width = id == CAPTION ? CAPTION_WIDTH : VIEW_WIDTH - MARGIN - left;
  HWND control = CreateWindowW(kind, L"", WS_CHILD | WS_VISIBLE | style, left, VIEW_HEIGHT + MARGIN + row * ROW_HEIGHT,
                               width, ROW_HEIGHT, window, (HMENU)id, NULL, NULL);
  SendMessageW(control, WM_SETFONT, (WPARAM)GetStockObject(DEFAULT_GUI_FONT), FALSE);
  return control;
}

static void add_controls(HWND window) {
  add_control(window, WC_STATICW, CAPTION, SS_CENTERIMAGE, MARGIN, 0);
  add_control(window, WC_STATICW, RESULT, SS_CENTERIMAGE, MARGIN, 1);
  HWND slider = add_control(window, TRACKBAR_CLASSW, SLIDER, TBS_NOTICKS, MARGIN + CAPTION_WIDTH, 0);
  SendMessageW(slider, TBM_SETRANGE, FALSE, MAKELPARAM(0, MOST_CONTRAST));
  SendMessageW(slider, TBM_SETPOS, TRUE, app.inspector.recipe.least_contrast);
  app.stale = TRUE;
}

static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second) {
  switch (message) {
    case WM_CREATE: add_controls(window); return 0;
    case WM_SETFOCUS: SetFocus(GetDlgItem(window, SLIDER)); return 0;
    case WM_HSCROLL:
      app.stale = TRUE;
      InvalidateRect(window, NULL, FALSE);
      return 0;
    case WM_PAINT: paint(window); return 0;
    case WM_DESTROY: PostQuitMessage(0); return 0;
    default: return DefWindowProcW(window, message, first, second);
  }
}

static void show_window(HINSTANCE instance) {
  const DWORD style = WS_CAPTION | WS_SYSMENU | WS_MINIMIZEBOX | WS_CLIPCHILDREN | WS_VISIBLE;
  const WNDCLASSW kind = {.lpfnWndProc = on_message,
                          .hInstance = instance,
                          .hCursor = LoadCursor(NULL, IDC_ARROW),
                          .hbrBackground = GetSysColorBrush(COLOR_BTNFACE),
                          .lpszClassName = L"GraftInspection"};
  RECT box = {0, 0, VIEW_WIDTH, VIEW_HEIGHT + 2 * (MARGIN + ROW_HEIGHT)};
  InitCommonControls();
  RegisterClassW(&kind);
  AdjustWindowRect(&box, style, FALSE);
  CreateWindowW(kind.lpszClassName, L"Graft inspection", style, CW_USEDEFAULT, CW_USEDEFAULT, box.right - box.left,
                box.bottom - box.top, NULL, NULL, instance, NULL);
  for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0;) DispatchMessageW(&message);
}

/* Returns why it failed, or null. */
static const wchar_t* prepare(void) {
  static wchar_t beside[32768];
  if (__argc != 1 && __argc != 3) return L"Give no arguments, or LIBRARY PICTURE.bmp";
  GetModuleFileNameW(NULL, beside, ARRAYSIZE(beside) - 16);
  wcscpy(wcsrchr(beside, L'\\'), L"\\coins.bmp");

  Bitmap picture = {0};
  const wchar_t* failure = NULL;
  if (!bitmap_read(&picture, __argc == 3 ? __wargv[2] : beside)) {
    failure = L"The picture cannot be read as an 8-bit bitmap. Put coins.bmp beside the program.";
  } else if (!bitmap_create(&app.frame, FRAME_ROWS, FRAME_COLUMNS)) {
    failure = L"Out of memory";
  } else if (start(__argc == 3 ? __wargv[1] : L"graft.dll", &picture) != GRAFT_OK) {
    failure = last_error();
  }
  bitmap_free(&picture);
  return failure;
}

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE previous, wchar_t* command, int show) {
  (void)previous, (void)command, (void)show;
  const wchar_t* failure = prepare();
  if (failure) {
    MessageBoxW(NULL, failure, L"Graft inspection", MB_ICONERROR);
  } else {
    show_window(instance);
  }
  bitmap_free(&app.frame);
  graft_shutdown();
  return failure ? EXIT_FAILURE : EXIT_SUCCESS;
}
