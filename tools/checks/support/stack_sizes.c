/* stack_sizes LIBRARY NAME=BYTES...: calls each x86 export with null arguments, from a stack at each
 * alignment that Win32 allows, and checks how many bytes it pops. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { MOST_BYTES = 256 };

static int bytes_popped(FARPROC function, int misalignment) {
  int popped;
  int words = (MOST_BYTES + misalignment) / 4;
  __asm__ volatile(
      "mov %%esp, %%esi\n"
      "1: push $0; loop 1b\n"
      "mov %%esp, %%edi\n"
      "call *%%eax\n"
      "mov %%esp, %%eax; sub %%edi, %%eax\n"
      "mov %%esi, %%esp"
      : "=a"(popped), "+c"(words)
      : "0"(function)
      : "edx", "esi", "edi", "memory", "cc");
  return popped;
}

int main(int count, char** arguments) {
  const HMODULE library = LoadLibraryA(arguments[1]);
  int right = 0;
  for (int at = 2; at < count; ++at) {
    const char* name = strtok(arguments[at], "=");
    const int declared = atoi(strtok(NULL, "="));
    const FARPROC function = GetProcAddress(library, name);
    int popped = function ? declared : -1;
    for (int offset = 0; offset < 16 && popped == declared; offset += 4) popped = bytes_popped(function, offset);
    if (popped != declared) printf("%s is declared with %d bytes, but pops %d\n", name, declared, popped);
    right += popped == declared;
  }
  printf("%d declarations fit\n", right);
  return right != count - 2;
}
