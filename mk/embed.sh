#!/bin/sh
# Prints the C table behind base/embedded.h for the files named as arguments.
set -eu
echo '#include "base/embedded.h"'
echo 'const EmbeddedFile embedded_files[] = {'
for file; do
  printf '{"%s", ""\n' "$file"
  od -An -v -to1 "$file" | sed 's/ /\\/g; s/.*/"&"/'
  echo '},'
done
echo '{0, 0}};'
