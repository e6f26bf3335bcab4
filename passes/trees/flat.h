// A subtree as plain C recursion.
#pragma once

#include "base/text.h"
#include "ir/fork_tree.h"

enum { FLAT_LEAST_SIZE = 60 }; // operations, for the functions themselves

const char* flat_obstacle(const ForkTree* tree); // NULL if it can run that way
int flat_size(const ForkTree* tree);             // roughly, the operations that this adds

// Prints (parameters, lent) -> words, and gives its name.
const char* flat_print(Text* text, const ForkTree* tree, const char* prefix);

// Prints `<prefix>root`: the def itself, around `run`.
void flat_print_root(Text* text, const ForkTree* tree, const char* prefix, const char* run);
