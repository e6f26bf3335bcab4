// Independent or rotating accumulators as the lanes of vectors.
#pragma once

#include "passes/vectorize/carried.h"

// Leads the stretch with a loop over vectors. Returns how many accumulators they hold, or 0 if it
// has changed nothing.
int pack_accumulators(Stretch* stretch, const Carried* carried);
