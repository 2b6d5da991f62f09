#include "base/logging.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/callback_sink.h>
#include <spdlog/sinks/dist_sink.h>

#include <memory>
#include <utility>

namespace inlay {
namespace {

// LogLevel's values follow spdlog's, from `debug` on.
spdlog::level::level_enum to_spdlog(LogLevel level) {
  return static_cast<spdlog::level::level_enum>(static_cast<int>(level) + spdlog::level::debug);
}

LogLevel from_spdlog(spdlog::level::level_enum level) {
  return static_cast<LogLevel>(level - spdlog::level::debug);
}

// A logger of our own, outside spdlog's registry, which belongs to the host.
struct Log {
  std::shared_ptr<spdlog::sinks::dist_sink_mt> sinks =
      std::make_shared<spdlog::sinks::dist_sink_mt>();
  spdlog::logger logger{"inlay", sinks};
};

Log& the_log() {
  static Log instance;
  return instance;
}

}  // namespace

void set_log_sink(LogSink sink, LogLevel level) {
  std::vector<spdlog::sink_ptr> sinks;
  if (sink) {
    sinks.push_back(std::make_shared<spdlog::sinks::callback_sink_st>(
        [sink = std::move(sink)](const spdlog::details::log_msg& message) {
          sink(from_spdlog(message.level), {message.payload.data(), message.payload.size()});
        }));
  }
  the_log().sinks->set_sinks(std::move(sinks));
  the_log().logger.set_level(to_spdlog(level));
}

void log(LogLevel level, std::string_view message) {
  the_log().logger.log(to_spdlog(level), message);
}

}  // namespace inlay
