#include "bridge/proxy/connection.h"

#include <algorithm>

#include "core/error.h"

namespace graft::bridge {
namespace {

constexpr int most_wide_channels = 4;
constexpr int start_milliseconds = 20'000;

platform::Process start_helper(const Channel::Address& address) {
  try {
    return platform::Process::start_beside_library(
        helper_file, text("{} {} {} {} {} {}", build_id, platform::Process::own_id(), address[0], address[1],
                          address[2], address[3]));
  } catch (const platform::SystemError& error) {
    fail(Status::helper_missing, "{}(it must lie beside graft.dll, and needs 64-bit Windows)", error.what());
  }
}

}  // namespace

Connection::Connection() : control_(Channel::ordinary_size), helper_(start_helper(control_.address())) {
  try {
    open(idle_.emplace_back(Channel::ordinary_size), start_milliseconds);
  } catch (const Error& error) {
    const std::string path = platform::path_beside_library(helper_file);
    const bool is_other_build = helper_.exit_code() == exit_of_other_build;
    kill();
    if (is_other_build)
      fail(Status::helper_mismatch, "{} is from another build than graft.dll: copy both from one package", path);
    fail(Status::helper_missing, "{} did not start properly: {}", path, error.what());
  }
}

Reader Connection::exchange(Channel& channel, const Writer& request, int milliseconds) const {
  channel.send(request);
  std::optional<Reader> reply = channel.receive(helper_, milliseconds);
  if (!reply) {
    const std::optional<u32> code = helper_.exit_code();
    fail(Status::device_lost, "{} {}: make a new context, which starts it again", helper_file,
         code ? text("has ended with code {:#x}", *code) : "does not answer");
  }
  if (const auto status = reply->take<Status>(); status != Status::ok)
    throw Error(status, std::string(reply->take_text()));
  return *reply;
}

void Connection::open(const Channel& channel, int milliseconds) {
  Writer request;
  request.put(Command::open_channel);
  for (const i64 number : channel.address()) request.put(number);
  const std::lock_guard lock(control_mutex_);
  exchange(control_, request, milliseconds);
}

Connection::Lease::Lease(Connection& connection, i64 size, bool wants_wide) : connection_(connection) {
  std::unique_lock lock(connection.mutex_);
  std::list<Channel>& idle = connection.idle_;
  const auto idle_of = [&](i64 least) {
    return std::ranges::find_if(idle, [&](const Channel& channel) { return channel.size() >= least; });
  };
  if (wants_wide && (idle_of(wide_size) != idle.end() || connection.wide_channels_ < most_wide_channels))
    size = wide_size;
  if (const auto found = idle_of(size); found != idle.end()) {
    channel_.splice(channel_.end(), idle, found);
    return;
  }
  connection.wide_channels_ += size == wide_size ? 1 : 0;
  lock.unlock();
  connection.open(channel_.emplace_back(std::max(size, Channel::ordinary_size)));
}

Connection::Lease::~Lease() {
  if (channel().size() == Channel::ordinary_size || channel().size() == wide_size) {
    const std::lock_guard lock(connection_.mutex_);
    connection_.idle_.splice(connection_.idle_.begin(), channel_);
    return;
  }
  // It was made for one long message.
  try {
    Writer request;
    request.put(Command::close_channel);
    channel().send(request);
  } catch (const std::exception&) {  // Then it ends with the helper.
  }
}

}  // namespace graft::bridge
