// Finds which definitions of two files are the same ones, whatever they are called there.
#pragma once

#include "compare/listing.h"

// Sets `partner` in both. A listing that is left without one was removed or added.
void matching_pair(Listings old, Listings new);

// Whether a listing and its partner have the same text and refer to the same definitions.
bool matching_is_same(const Listing* listing);

bool listing_is_named(const Listing* listing); // `spin_3` is not
