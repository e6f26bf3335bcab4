// On the device: several steps at a time, with their loads first and 16 bytes wide.
#pragma once

#include "passes/vectorize/stretch.h"

// Leads the stretch with such a loop. Returns false if it has no loads to move.
bool widen_loads(Stretch* stretch);
