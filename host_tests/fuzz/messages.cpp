// Whatever reaches the helper's decoder, it reads nothing outside the message and gives a well-formed reply.
#include <cstdlib>
#include <cstring>

#include "bridge/helper/window.h"

using namespace graft;
using namespace graft::bridge;

namespace {

// With a live array of any small length, which a short window may not hold.
void transfer(Command command, Reader& request) {
  const graft_int64 count = request.take<u8>();
  graft_context context = nullptr;
  graft_array array = nullptr;
  succeed(graft_context_create(GRAFT_DEVICE_CPU, &context));
  succeed(graft_array_create(context, GRAFT_U16, &count, 1, &array));
  std::vector<std::byte> memory(200);
  Window{memory}.transfer(array, request.take<u64>(), command == Command::upload_window);
}

void handle(Command command, Reader& request, Writer& reply) {
  const bool is_transfer = command == Command::upload_window || command == Command::download_window;
  is_transfer ? transfer(command, request) : dispatch(command, request, reply);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
  std::vector<u64> words(size / 8 + 1);
  std::memcpy(words.data(), data, size);
  words[0] %= 256;  // So that most messages name a command.
  const Writer reply = answer(Reader(std::as_bytes(std::span(words)).first(size)), &handle);
  Reader reader(reply.bytes());
  if (reader.take<graft_status>() != GRAFT_OK && reader.take_text().empty()) std::abort();
  graft_shutdown();
  return 0;
}
