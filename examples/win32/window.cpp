// window [LIBRARY]: a window that gauges a part again whenever its slider turns it. Graft is not linked: by default
// graft.dll lies beside the program.
#include <windows.h>
// After windows.h, which it builds on.
#include <commctrl.h>

#include <array>
#include <cstdio>
#include <string>

#include "graft_loader.h"
// After the loader, which it builds on.
#include "../cpp/station.h"

namespace {

constexpr int view_width = gauging::columns / gauging::shrink, view_height = gauging::rows / gauging::shrink;
constexpr int margin = 8, row_height = 28, first_angle = 37, most_angle = 170;
constexpr int slider_id = 100, result_id = 102;

struct App {
  graft::Context gpu;
  gauging::Station station{gpu};
  std::vector<unsigned char> pixels;
  bool is_stale = true;  // Gauging only when the window is painted skips the positions that a fast drag passes.
};
App* app = nullptr;

// Graft's texts are UTF-8.
std::wstring widened(const std::string& text) {
  std::wstring wide(text.size() + 1, L'\0');
  MultiByteToWideChar(CP_UTF8, 0, text.c_str(), -1, wide.data(), static_cast<int>(wide.size()));
  return wide;
}

std::string gauge(double angle) try {
  const gauging::Part part{1500.3, 2000.7, angle, 140.05, 90.1, 9};
  const gauging::Report seen = app->station.inspect(gauging::camera_frame(app->gpu, part));
  app->pixels = app->station.screen().to_vector<unsigned char>();
  std::array<char, 128> text{};
  (void)std::snprintf(text.data(), text.size(), "%.1f degrees; width %.2f, bore %.2f, %.0f stain(s): %s, on ",
                      seen.pose.angle, seen.width, seen.bore, seen.stains, seen.passes != 0 ? "pass" : "FAIL");
  return text.data() + graft::device_name(app->gpu.device());
} catch (const std::exception& error) {
  return error.what();
}

void paint(HWND window) {
  if (app->is_stale) {
    const auto angle = static_cast<int>(SendDlgItemMessageW(window, slider_id, TBM_GETPOS, 0, 0));
    SetDlgItemTextW(window, result_id, widened(gauge(angle)).c_str());
    app->is_stale = false;
  }
  const BITMAPINFO info{{sizeof info.bmiHeader, view_width, -view_height, 1, 24, BI_RGB}};
  PAINTSTRUCT painting;
  HDC canvas = BeginPaint(window, &painting);
  if (!app->pixels.empty()) {
    SetDIBitsToDevice(canvas, 0, 0, view_width, view_height, 0, 0, 0, view_height, app->pixels.data(), &info,
                      DIB_RGB_COLORS);
  }
  EndPaint(window, &painting);
}

HWND add_control(HWND window, const wchar_t* kind, INT_PTR id, DWORD style, int row) {
  HWND control =
      CreateWindowW(kind, L"", WS_CHILD | WS_VISIBLE | style, margin, view_height + margin + row * row_height,
                    view_width - 2 * margin, row_height, window, reinterpret_cast<HMENU>(id), nullptr, nullptr);
  SendMessageW(control, WM_SETFONT, reinterpret_cast<WPARAM>(GetStockObject(DEFAULT_GUI_FONT)), FALSE);
  return control;
}

void add_controls(HWND window) {
  add_control(window, WC_STATICW, result_id, SS_CENTERIMAGE, 1);
  HWND slider = add_control(window, TRACKBAR_CLASSW, slider_id, TBS_NOTICKS, 0);
  SendMessageW(slider, TBM_SETRANGEMIN, FALSE, -most_angle);
  SendMessageW(slider, TBM_SETRANGEMAX, FALSE, most_angle);
  SendMessageW(slider, TBM_SETPOS, TRUE, first_angle);
}

LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second) {
  switch (message) {
    case WM_CREATE: add_controls(window); return 0;
    case WM_SETFOCUS: SetFocus(GetDlgItem(window, slider_id)); return 0;
    case WM_HSCROLL:
      app->is_stale = true;
      InvalidateRect(window, nullptr, FALSE);
      return 0;
    case WM_PAINT: paint(window); return 0;
    case WM_DESTROY: PostQuitMessage(0); return 0;
    default: return DefWindowProcW(window, message, first, second);
  }
}

void show_window(HINSTANCE instance) {
  const DWORD style = WS_CAPTION | WS_SYSMENU | WS_MINIMIZEBOX | WS_CLIPCHILDREN | WS_VISIBLE;
  WNDCLASSW kind{};
  kind.lpfnWndProc = on_message;
  kind.hInstance = instance;
  kind.hCursor = LoadCursor(nullptr, IDC_ARROW);
  kind.hbrBackground = GetSysColorBrush(COLOR_BTNFACE);
  kind.lpszClassName = L"GraftGauging";
  RECT box{0, 0, view_width, view_height + 2 * (margin + row_height)};
  InitCommonControls();
  RegisterClassW(&kind);
  AdjustWindowRect(&box, style, FALSE);
  CreateWindowW(kind.lpszClassName, L"Graft gauging", style, CW_USEDEFAULT, CW_USEDEFAULT, box.right - box.left,
                box.bottom - box.top, nullptr, nullptr, instance, nullptr);
  for (MSG message; GetMessageW(&message, nullptr, 0, 0) > 0;) DispatchMessageW(&message);
}

}  // namespace

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE /*previous*/, wchar_t* /*command*/, int /*show*/) try {
  graft::load(__argc > 1 ? __wargv[1] : L"graft.dll");
  App running;
  app = &running;
  show_window(instance);
  app = nullptr;
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  MessageBoxW(nullptr, widened(error.what()).c_str(), L"Graft gauging", MB_ICONERROR);
  return EXIT_FAILURE;
}
