// `inlay pack`: the memory planner alone, from one table of buffers to another.

#include <span>
#include <string>

#include "inlay/output_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/buffer_table.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/files/input_file.h"
#include "tools/cli/files/interrupts.h"

namespace inlay::cli {

PackReport pack(const Request& request) {
  const BufferTable table = about_file(
      request.buffers, [&] { return BufferTable(InputFile(request.buffers).read_rest()); });
  OutputFile file(request.packed);
  const Packing packing = table.problem().solve(request.capacity);
  const std::string text = table.with_offsets(packing.offsets);
  const DeferInterrupts deferral;
  file.write(std::as_bytes(std::span(text)));
  file.commit();
  return {.path = request.packed, .packing = packing};
}

}  // namespace inlay::cli
