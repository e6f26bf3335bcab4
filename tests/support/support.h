// All that a test file needs. See docs/testing.md.
#pragma once

#include <criterion/criterion.h>

#include "support/files.h"
#include "support/forms.h"
#include "support/optimize.h"
#include "support/process.h"
#include "support/programs.h"
