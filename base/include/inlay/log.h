// Where the library's log goes. Until the host sets a sink, nowhere.

#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace inlay {

enum class LogLevel : uint8_t { debug, info, warning };

using LogSink = std::function<void(LogLevel, std::string_view)>;

// Sends messages at `level` and above to `sink`, one call at a time; an empty sink ends that.
// Thread-safe.
void set_log_sink(LogSink sink, LogLevel level = LogLevel::info);

}  // namespace inlay
