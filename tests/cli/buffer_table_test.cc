// Tables of buffers, as people save them.

#include "tools/cli/files/buffer_table.h"

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>

#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

std::string packed(const std::string& text) {
  const cli::BufferTable table(text);
  return table.with_offsets(table.problem().solve().offsets);
}

void check_refused(const std::string& text, std::initializer_list<std::string> phrases) {
  check_error(ErrorCode::invalid, phrases, [&] { packed(text); });
}

TEST_CASE("a table gains offsets, and upper is exclusive") {
  CHECK(packed("id,lower,upper,size\na,0,2,8\nb,1,3,4\nc,2,4,8\n") ==
        "id,lower,upper,size,offset\na,0,2,8,0\nb,1,3,4,8\nc,2,4,8,0\n");
  CHECK(packed("id,lower,upper,size\n") == "id,lower,upper,size,offset\n");
}

TEST_CASE("a table keeps its spelling") {
  CHECK(packed("\xEF\xBB\xBF\"Size\";Upper;Lower\r\n8;2;0\r\n;;\r\n\"4\";3;1") ==
        "\xEF\xBB\xBF\"Size\";Upper;Lower;offset\r\n8;2;0;0\r\n;;\r\n\"4\";3;1;8");
  CHECK(packed("My buffers\r\rlower\tupper\tsize\r0\t2\t8.0\r") ==
        "My buffers\r\rlower\tupper\tsize\toffset\r0\t2\t8.0\t0\r");
  CHECK(packed("id, lower, upper, size\n \"a,\"\"\nb\", 0, 2, 8\n5\" disk, 1, 3, 4,\n") ==
        "id, lower, upper, size,offset\n \"a,\"\"\nb\", 0, 2, 8,0\n5\" disk, 1, 3, 4,8\n");
}

TEST_CASE("old offsets are replaced, and alignments are met or refused") {
  CHECK(packed("offset,lower,upper,size,alignment\n7,0,2,8,4\n,1,3,4,1\n") ==
        "offset,lower,upper,size,alignment\n0,0,2,8,4\n8,1,3,4,1\n");
  check_refused("lower,upper,size,alignment\n0,2,9,1\n1,3,8,8\n", {"line 3", "round the sizes"});
}

TEST_CASE("a mistake is named with its line") {
  const std::string start = "id,lower,upper,size\n\"two\nlines\",0,1,1\n";
  check_refused(start + "a,0,1,4KB\n", {"line 4", "size is '4KB'"});
  check_refused(start + "a,0,1,1.000\n", {"line 4", "size is '1.000'"});
  check_refused(start + "a,0,1,1,024\n", {"line 4", "5 fields", "has 4"});
  check_refused(start + "a,0,1\n", {"line 4", "3 fields"});
  check_refused(start + "a,,1,1\n", {"line 4", "lower is ''"});
  check_refused(start + "a,3,3,1\n", {"line 4", "upper is 3", "above lower"});
  check_refused(start + "a,-1,3,1\n", {"line 4", "lower is -1"});
  check_refused(start + "a,0,1,-8\n", {"line 4", "size is -8"});
  check_refused(start + "a,0,1,9223372036854775807\n", {"line 4", "add up"});
  check_refused(start + "\"a,0,1,1\n", {"line 4", "quote"});
  check_refused("id,start,end,size\n", {"line 1", "'lower' is missing", "'start'"});
  check_refused("size,lower,upper,size\n", {"line 1", "two columns"});
  check_refused("a,0,1,8\n", {"id,lower,upper,size"});
  check_refused("", {"id,lower,upper,size"});
  check_refused(std::string("\xFF\xFEi\0d\0", 6), {"UTF-8"});
}

}  // namespace
}  // namespace inlay::testing
