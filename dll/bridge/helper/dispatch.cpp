#include "bridge/helper/dispatch.h"

#include <array>

#include "core/error.h"
#include "core/task.h"

namespace graft::bridge {

void succeed(graft_status status) {
  if (status == GRAFT_OK) return;
  std::array<char, 2048> buffer{};
  graft_last_error(buffer.data(), buffer.size(), nullptr);
  // Without the function's name, which the proxy's guard puts in front.
  const std::string_view message = buffer.data();
  throw Error(static_cast<Status>(status), std::string(message.substr(message.find(' ') + 1)));
}

// Most texts are short, whatever room the caller has.
void reply_with_text(Writer& reply, i64 room, FunctionRef<graft_status(char*, graft_int32, graft_int32*)> fill) {
  if (room < 0 || room > longest_text) refuse_malformed();
  std::string whole(1024, '\0');
  for (;;) {
    graft_int32 length = 0;
    const graft_status status = fill(whole.data(), static_cast<graft_int32>(whole.size()), &length);
    const bool fits = length < std::ssize(whole);
    if (fits) succeed(status);
    whole.resize(fits ? length : length + 1024);
    if (fits) break;
  }
  reply.put(whole.size());
  reply.put_text(truncated(whole, std::max<i64>(room - 1, 0)));
}

Writer answer(Reader request, FunctionRef<void(Command, Reader&, Writer&)> handle) {
  Writer reply;
  const auto refuse = [&](Status status, std::string_view cause) {
    reply = {};
    reply.put(status);
    reply.put_text(cause);
  };
  try {
    reply.put(Status::ok);
    const auto first = request.take<u64>();
    const OnBehalfOf caller(static_cast<u32>(first >> 32));
    handle(static_cast<Command>(static_cast<u32>(first)), request, reply);
  } catch (const Error& error) {
    refuse(error.status(), error.what());
  } catch (const std::exception& error) {  // No memory, or no handles.
    refuse(Status::out_of_memory, error.what());
  }
  return reply;
}

}  // namespace graft::bridge
