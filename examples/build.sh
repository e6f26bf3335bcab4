#!/bin/sh
# usage: build.sh app.bend [ARGUMENTS...]
# Builds app one step at a time, and checks it against Bend's own build on ARGUMENTS.
set -eu
source=$1
shift
name=${source%.bend}

bend "$source" -o "$name.bend.c"
bendopt verify "$name.bend.c" -- "$@"
bendopt "$name.bend.c" -o "$name.opt.c" --remarks=missed
clang-19 -std=c11 -O3 "$name.opt.c" -lpthread -lm -o "$name"
