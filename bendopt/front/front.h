// What the front end keeps about a program for itself.
#pragma once

#include "ir/view.h"

// Lines of an earlier run that were taken out in front of `offset`.
typedef struct {
  int offset, lines;
} Removal;

typedef struct Front {
  LIST(Removal) removals;
  LIST(int) line_starts; // built on first use
  LIST(int) body_begins; // by Definition.index: where its head ends
  Range cid_table;
  LIST(View*) views;
  Map portable_macros; // name -> whether a body may use it in the portable view
} Front;

// A stretch of the input, or else `text`.
typedef struct {
  Range range;
  const char* text;
} Piece;
typedef LIST(Piece) Pieces;

View* view_of_pieces(const char* input, Pieces pieces, ViewKind kind, Strings parser_flags);
