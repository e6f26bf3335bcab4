// Text from a file or a command line, made safe to show.
#pragma once

// One line of valid UTF-8: control characters and stray bytes are spelled \xNN.
const char* plain_text(const char* text);
