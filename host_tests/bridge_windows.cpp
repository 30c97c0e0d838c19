// The proxy DLLs, when their helper is missing, wrong, busy or killed. These tests do nothing for the ordinary DLL.
#include <windows.h>
// After windows.h.
#include <tlhelp32.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "support/formula.h"
#include "support/library.h"

using std::vector;
namespace fs = std::filesystem;

namespace {

using Process = std::unique_ptr<void, decltype(&CloseHandle)>;

// A running helper of that process, or null.
Process helper_of(DWORD parent = GetCurrentProcessId()) {
  const Process snapshot(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0), CloseHandle);
  PROCESSENTRY32W entry{sizeof entry};
  for (BOOL more = Process32FirstW(snapshot.get(), &entry); more; more = Process32NextW(snapshot.get(), &entry)) {
    if (entry.th32ParentProcessID != parent || std::wstring(entry.szExeFile) != L"graft-helper.exe") continue;
    Process helper(OpenProcess(PROCESS_ALL_ACCESS, FALSE, entry.th32ProcessID), CloseHandle);
    if (helper && WaitForSingleObject(helper.get(), 100) == WAIT_TIMEOUT) return helper;
  }
  return {nullptr, CloseHandle};
}

void kill(const Process& process) {
  TerminateProcess(process.get(), 9);
  WaitForSingleObject(process.get(), 10'000);
}

// Opens a context through a copy of the proxy, beside these bytes as its helper, in a folder with an awkward name.
std::pair<graft_status, std::string> open_with_helper(const std::string& helper) {
  static int copies = 0;
  const fs::path folder = fs::temp_directory_path() / (L"graft \u68C0\u6D4B " + std::to_wstring(GetCurrentProcessId()) +
                                                       L" " + std::to_wstring(++copies));
  fs::remove_all(folder);
  fs::create_directories(folder);
  fs::copy_file(library_path(), folder / "graft.dll");
  if (!helper.empty()) std::ofstream(folder / "graft-helper.exe", std::ios::binary) << helper;
  OK(graft_load((folder / "graft.dll").c_str()));
  graft_context context = nullptr;
  const graft_status status = graft_context_create(GRAFT_DEVICE_CPU, &context);
  const std::string message = last_error();
  OK(graft_shutdown());
  OK(graft_load(library_path().c_str()));
  std::error_code still_loaded;
  fs::remove_all(folder, still_loaded);
  return {status, message};
}

}  // namespace

TEST_CASE("A helper that is missing or of another build gives its own error", "[bridge]") {
  if (!is_proxy()) return;
  const auto [missing, why] = open_with_helper("");
  CHECK(missing == GRAFT_ERROR_HELPER_MISSING);
  CHECK_THAT(why, Catch::Contains("graft \xE6\xA3\x80\xE6\xB5\x8B") && Catch::Contains("Windows error 2"));

  std::ostringstream bytes;
  bytes << std::ifstream(library_path().replace_filename("graft-helper.exe"), std::ios::binary).rdbuf();
  std::string helper = bytes.str();
  CHECK(open_with_helper(helper).first == GRAFT_OK);
  for (std::size_t at = 0; (at = helper.find("graft-build-", at)) != std::string::npos;) helper[at += 12] = '?';
  CHECK(open_with_helper(helper).first == GRAFT_ERROR_HELPER_MISMATCH);
}

TEST_CASE("A killed helper loses its handles, and a new context starts another", "[bridge]") {
  if (!is_proxy()) return;
  const graft_device device = EACH_DEVICE;
  const std::string moment = GENERATE("idle", "call", "transfer");
  graft_context context = nullptr;
  graft_array array = nullptr;
  graft_array host = nullptr;
  graft_formula slow = nullptr;
  char* mapped = nullptr;
  const i64 count = 30 << 20;
  OK(graft_context_create(device, &context));
  OK(graft_array_create(context, GRAFT_U8, &count, 1, &array));
  OK(graft_array_create_host(context, GRAFT_U8, nullptr, 0, &host));
  OK(graft_array_map(host, reinterpret_cast<void**>(&mapped)));
  OK(graft_formula_create(context, "for k in 0..300 { a = sin(a + k) }", &slow));
  OK(graft_formula_set_array(slow, "a", array));

  const Process helper = helper_of();
  REQUIRE(helper);
  std::jthread killer([&] {
    Sleep(200);
    kill(helper);
  });
  if (moment == "idle") killer.join();
  const vector<u8> data(count);
  graft_status status = GRAFT_OK;
  for (int round = 0; status == GRAFT_OK && round < 100'000; ++round) {
    status = moment == "call" ? graft_formula_run(slow) : graft_array_upload(array, data.data(), count, nullptr, 0);
    if (status == GRAFT_OK) status = graft_context_wait(context);
  }
  FAILS(status, GRAFT_ERROR_DEVICE_LOST, "graft-helper.exe has ended");

  Rig rig(device);
  CHECK(evaluate<i64>(rig, "sum(a)", {{"a", rig.array<u8>({1, 2, 3})}}) == vector<i64>{6});
  FAILS(graft_array_fill(array, 0), GRAFT_ERROR_DEVICE_LOST, "lost with its helper");
  *mapped = 1;
  OK(graft_release(host));
  OK(graft_context_close(context));
}

TEST_CASE("One thread's wait blocks no other, and an idle helper uses no CPU", "[bridge]") {
  if (!is_proxy()) return;
  graft_context busy = nullptr;
  graft_array array = nullptr;
  graft_formula endless = nullptr;
  const i64 count = 1 << 24;
  OK(graft_context_create(GRAFT_DEVICE_CPU, &busy));
  OK(graft_array_create(busy, GRAFT_F32, &count, 1, &array));
  OK(graft_formula_create(busy, "for k in 0..300000 { a = sin(a + k) }", &endless));
  OK(graft_formula_set_array(endless, "a", array));
  const Process helper = helper_of();
  const auto ticks = [&] {
    std::array<FILETIME, 4> times{};
    GetProcessTimes(helper.get(), &times[0], &times[1], &times[2], &times[3]);
    return u64{times[2].dwLowDateTime} + times[3].dwLowDateTime;
  };
  Sleep(100);
  const u64 before = ticks();
  Sleep(500);
  CHECK(ticks() - before < 500'000);  // In units of 100 ns: a tenth of what one spinning thread would use.

  std::atomic<bool> returned = false;
  const std::jthread waiting([&] {
    graft_formula_run(endless);  // Hours of work, which the shutdown ends.
    returned = true;
  });
  Sleep(100);
  {
    Rig rig(GRAFT_DEVICE_AUTO);
    CHECK(values_of<u8>(rig.array<u8>({5})) == vector<u8>{5});
  }
  CHECK(!returned);
  OK(graft_shutdown());
}

TEST_CASE("The helper is in a job, inherits no handle, and ends at once if it crashes", "[bridge]") {
  if (!is_proxy()) return;
  OK(graft_shutdown());
  SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
  HANDLE reader = nullptr, writer = nullptr;
  REQUIRE(CreatePipe(&reader, &writer, &inheritable, 0));
  graft_context context = nullptr;
  OK(graft_context_create(GRAFT_DEVICE_CPU, &context));
  CloseHandle(writer);
  CHECK(!PeekNamedPipe(reader, nullptr, 0, nullptr, nullptr, nullptr));  // No one is left to write.
  CloseHandle(reader);

  const Process helper = helper_of();
  BOOL is_in_job = FALSE;
  IsProcessInJob(helper.get(), nullptr, &is_in_job);
  CHECK(is_in_job);
  if (sizeof(void*) == 4) return;  // It could not start a thread in a 64-bit process.
  CloseHandle(
      CreateRemoteThread(helper.get(), nullptr, 0, reinterpret_cast<LPTHREAD_START_ROUTINE>(16), nullptr, 0, nullptr));
  REQUIRE(WaitForSingleObject(helper.get(), 20'000) == WAIT_OBJECT_0);
  FAILS(graft_context_wait(context), GRAFT_ERROR_DEVICE_LOST, "0xc0000005");
}

TEST_CASE("Transfers of any size take few of the host's addresses", "[bridge]") {
  if (!is_proxy()) return;
  const auto mapped_bytes = [] {
    u64 total = 0;
    MEMORY_BASIC_INFORMATION region{};
    for (const char* at = nullptr; VirtualQuery(at, &region, sizeof region) != 0; at += region.RegionSize)
      total += region.Type == MEM_MAPPED ? region.RegionSize : 0;
    return total;
  };
  const Rig rig(EACH_DEVICE);
  const i64 count = 200 << 20;
  const vector<u8> data(count, 1);
  graft_array array = nullptr;
  OK(graft_array_create(rig.context(), GRAFT_U8, &count, 1, &array));
  std::atomic<bool> is_done = false;
  const u64 before = mapped_bytes();
  u64 most = before;
  {
    const std::jthread watcher([&] {
      while (!is_done) most = std::max(most, mapped_bytes());
    });
    CHECK(graft_array_upload(array, data.data(), count, nullptr, 0) == GRAFT_OK);
    is_done = true;
  }
  CHECK(most - before < 40 << 20);
  CHECK(evaluate<i64>(rig, "sum(a)", {{"a", array}}) == vector<i64>{count});
}

TEST_CASE("Holds a context until it is killed", "[.victim]") {
  const Rig rig(GRAFT_DEVICE_CPU);
  Sleep(60'000);
}

TEST_CASE("A killed host leaves no helper", "[bridge]") {
  if (!is_proxy()) return;
  std::wstring command = L"\"" + (program_folder() / "graft-tests.exe").wstring() + L"\" [.victim]";
  STARTUPINFOW startup{sizeof startup};
  PROCESS_INFORMATION started{};
  REQUIRE(CreateProcessW(nullptr, command.data(), nullptr, nullptr, FALSE, 0, nullptr, nullptr, &startup, &started));
  const Process host(started.hProcess, CloseHandle);
  CloseHandle(started.hThread);
  Process helper(nullptr, CloseHandle);
  for (int tries = 0; tries < 300 && !(helper = helper_of(started.dwProcessId)); ++tries) Sleep(100);
  kill(host);
  REQUIRE(helper);
  CHECK(WaitForSingleObject(helper.get(), 20'000) == WAIT_OBJECT_0);
}

TEST_CASE("A host with 2 GB of addresses fills and reads a 5 GiB array in pieces", "[.large]") {
  const Rig rig(EACH_DEVICE);
  constexpr i64 piece = 16 << 20;
  const Shape shape{40, piece};
  graft_array array = nullptr;
  OK(graft_array_create(rig.context(), GRAFT_I64, shape.data(), 2, &array));
  vector<i64> values(piece);
  for (const bool reading : {false, true}) {
    for (i64 row = 0; row < shape[0]; ++row) {
      graft_array part = slice(array, 0, row, 1);
      if (reading) {
        OK(graft_array_download(part, values.data(), piece * 8, nullptr, 0));
        CHECK((values.front() == row && values.back() == -row));
      } else {
        values.front() = row;
        values.back() = -row;
        OK(graft_array_upload(part, values.data(), piece * 8, nullptr, 0));
      }
    }
  }
}
