// What a mistyped name was probably meant to be.
#pragma once

#include "base/text.h"

const char* suggest_nearest(const char* word, Strings candidates); // NULL if none is close

// "unknown pass 'vectorise'; did you mean 'vectorize'?". With nothing close it ends in `advice`.
const char* suggest_unknown(const char* kind, const char* word, Strings candidates,
                            const char* advice);
