// A chain of elementwise operators, with no layer before it to fuse into.

#include "stages.cl"

KERNEL elementwise(PARAMETERS) {
  CLAIM(place);
  finish(ARGUMENTS, LOAD(input, place), place);
}
