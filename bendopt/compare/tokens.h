// The normal form of any C, for the runtime and for bodies that body_read doesn't know: its tokens
// laid out one way, without comments, and with locals marked.
#pragma once

#include "base/text.h"
#include "compare/constants.h"

// With `constants`, the program's names become references; with NULL they only lose their case.
void tokens_print(Text* out, const char* text, Range range, Constants* constants);
