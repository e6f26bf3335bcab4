// The sequential code of a `!`: what runs before, between and after its forks. A host that runs
// this code itself can give each fork tree that it meets to a kernel made for it.
#pragma once

#include "ir/program.h"

typedef struct {
  Definition* bang;
  Definitions forks;    // the defs that it calls and that fork in their first segment
  const char* obstacle; // why the host would not compute what the device does, or NULL
} Steering;
typedef LIST(Steering) Steerings;

Steerings steerings_of(Program* program); // one for each def that is called with `!`

bool steering_reaches(const Steering* steering, const Definition* fork);

// NULL if the host can steer some `!` to this def; otherwise why it can't.
const char* steerings_obstacle(Steerings steerings, const Definition* fork);
