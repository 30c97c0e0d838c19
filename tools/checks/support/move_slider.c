/* Starts window.exe, and prints its result at first and after each end of the slider has been chosen by key. */
#include <windows.h>

#include <stdio.h>
#include <string.h>

enum { SLIDER = 100, RESULT = 102, TRIES = 1200 };

static void print_next_result(void) {
  static char last[256];
  char text[256] = "";
  for (int try = 0; try < TRIES && (!*text || strcmp(text, last) == 0); ++try) {
    Sleep(50);
    SendDlgItemMessageA(FindWindowA("GraftGauging", NULL), RESULT, WM_GETTEXT, sizeof text, (LPARAM)text);
  }
  strcpy(last, text);
  printf("%.*s; ", (int)strcspn(text, " "), text);
}

int main(void) {
  char command[] = "window.exe";
  STARTUPINFOA start = {sizeof start};
  PROCESS_INFORMATION process;
  DWORD status = 1;
  if (!CreateProcessA(NULL, command, NULL, NULL, FALSE, 0, NULL, NULL, &start, &process)) return 1;
  print_next_result();
  HWND window = FindWindowA("GraftGauging", NULL);
  SendDlgItemMessageA(window, SLIDER, WM_KEYDOWN, VK_END, 0);
  print_next_result();
  SendDlgItemMessageA(window, SLIDER, WM_KEYDOWN, VK_HOME, 0);
  print_next_result();
  PostMessageA(window, WM_CLOSE, 0, 0);
  if (WaitForSingleObject(process.hProcess, 20000) != WAIT_OBJECT_0) TerminateProcess(process.hProcess, 1);
  GetExitCodeProcess(process.hProcess, &status);
  return (int)status;
}
