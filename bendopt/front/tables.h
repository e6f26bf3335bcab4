// Reads FID_T, CID_T and the program's flags into the model.
#pragma once

#include "ir/program.h"

// Returns the cause if a segment has no row.
const char* tables_read(Program* program);
