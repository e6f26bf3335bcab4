// The unified diff of two listings.
#pragma once

#include "compare/listing.h"

// Hunks with three lines of context, and no file header. Either listing may be NULL, for one that
// was added or removed. Locals of the new side take the names they have on the old side, and paired
// definitions one name, so that renumbering shows nowhere.
const char* patch_of(const Listing* old, const Listing* new);

const char* listing_label(const Listing* listing); // the better of its name and its partner's
