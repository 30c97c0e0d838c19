/* python.exe, for a copy of Python that has only its DLL. */
#include <wchar.h>

int Py_Main(int count, wchar_t** arguments);

int wmain(int count, wchar_t** arguments) { return Py_Main(count, arguments); }
