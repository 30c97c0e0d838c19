#include "platform/process.h"

#include <windows.h>

#include <array>
#include <cstdlib>

namespace graft::platform {
namespace {

std::string narrow(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                  static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

std::string describe(DWORD error) {
  std::array<wchar_t, 256> words{};
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
                 error, 0, words.data(), words.size(), nullptr);
  return "Windows error " + std::to_string(error) + ", " + narrow(words.data());
}

Handle checked(HANDLE handle, const char* action) {
  if (!handle) throw SystemError(action);
  return Handle(handle);
}

// File names here are ASCII.
std::wstring beside_library(const std::string& file) {
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     reinterpret_cast<const wchar_t*>(&describe), &self);
  std::wstring path(32768, L'\0');
  path.resize(GetModuleFileNameW(self, path.data(), static_cast<DWORD>(path.size())));
  path.resize(path.find_last_of(L"\\/") + 1);
  return path.append(file.begin(), file.end());
}

LONG WINAPI end_on_fault(EXCEPTION_POINTERS* fault) { end_process(fault->ExceptionRecord->ExceptionCode); }

}  // namespace

SystemError::SystemError(const std::string& action)
    : std::runtime_error(describe(GetLastError()).insert(0, action + ": ")) {}

void CloseHandle::operator()(void* handle) const noexcept { ::CloseHandle(handle); }

std::uint32_t current_core() { return GetCurrentProcessorNumber(); }

std::string path_beside_library(const std::string& file) { return narrow(beside_library(file)); }

Process Process::start_beside_library(const std::string& file, const std::string& arguments) {
  Process started;
  started.job_ = checked(CreateJobObjectW(nullptr, nullptr), "cannot make a job");
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  SetInformationJobObject(started.job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);

  const std::wstring path = beside_library(file);
  const std::wstring folder = beside_library("");
  const std::string action = "cannot start " + narrow(path);
  const std::string words = file + " " + arguments;
  std::wstring command_line(words.begin(), words.end());
  STARTUPINFOW startup{.cb = sizeof startup, .dwFlags = STARTF_FORCEOFFFEEDBACK};
  PROCESS_INFORMATION created{};
  // In its own folder, so that it does not hold the host's open.
  if (!CreateProcessW(path.c_str(), command_line.data(), nullptr, nullptr, FALSE, CREATE_NO_WINDOW, nullptr,
                      folder.c_str(), &startup, &created)) {
    throw SystemError(action);
  }
  const Handle thread(created.hThread);
  started.process_.reset(created.hProcess);
  // This can fail inside another job. The helper also watches its parent.
  AssignProcessToJobObject(started.job_.get(), created.hProcess);
  return started;
}

Process Process::open(std::int64_t id) {
  Process opened;
  opened.process_ =
      checked(OpenProcess(PROCESS_DUP_HANDLE | SYNCHRONIZE, FALSE, static_cast<DWORD>(id)), "cannot open the host");
  return opened;
}

std::int64_t Process::own_id() { return GetCurrentProcessId(); }

Handle Process::copy_handle(std::int64_t number) const {
  HANDLE copy = nullptr;
  DuplicateHandle(process_.get(), reinterpret_cast<HANDLE>(static_cast<std::intptr_t>(number)), GetCurrentProcess(),
                  &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
  return checked(copy, "cannot copy a handle");
}

std::optional<std::uint32_t> Process::exit_code() const {
  DWORD code = 0;
  if (WaitForSingleObject(process_.get(), 0) == WAIT_TIMEOUT) return std::nullopt;
  GetExitCodeProcess(process_.get(), &code);
  return code;
}

void Process::wait() const { WaitForSingleObject(process_.get(), INFINITE); }

void Process::kill() const noexcept { TerminateProcess(process_.get(), 1); }

Signal::Signal() : event_(checked(CreateEventW(nullptr, FALSE, FALSE, nullptr), "cannot make an event")) {}

void Signal::raise() const { SetEvent(event_.get()); }

bool Signal::wait(const Process& watched, int milliseconds) const {
  const std::array handles{event_.get(), watched.process_.get()};
  return WaitForMultipleObjects(2, handles.data(), FALSE, milliseconds < 0 ? INFINITE : milliseconds) == WAIT_OBJECT_0;
}

SharedMemory::SharedMemory(std::int64_t bytes)
    : SharedMemory(checked(CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE,
                                              static_cast<DWORD>(bytes >> 32), static_cast<DWORD>(bytes), nullptr),
                           "cannot make shared memory"),
                   bytes) {}

SharedMemory::SharedMemory(Handle section, std::int64_t bytes)
    : section_(std::move(section)), size_(static_cast<std::size_t>(bytes)) {
  SetLastError(ERROR_NOT_ENOUGH_MEMORY);
  if (bytes > 0 && bytes <= PTRDIFF_MAX)
    view_.reset(static_cast<std::byte*>(MapViewOfFile(section_.get(), FILE_MAP_WRITE, 0, 0, size_)));
  if (!view_) throw SystemError("cannot map shared memory");
}

void SharedMemory::Unmap::operator()(std::byte* view) const noexcept { UnmapViewOfFile(view); }

void become_background_process() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetUnhandledExceptionFilter(end_on_fault);
  SetEnvironmentVariableW(L"GRAFT_DEVICE", nullptr);
}

void end_process(std::uint32_t code) {
  TerminateProcess(GetCurrentProcess(), code);
  std::_Exit(static_cast<int>(code));
}

}  // namespace graft::platform
