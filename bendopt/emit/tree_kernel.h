// What the passes that give a fork tree a kernel print in the same way: the tree's parts for the
// device, and the way from a `!` to the kernel's launch on the host.
#pragma once

#include "emit/edits.h"
#include "ir/fork_tree.h"
#include "ir/steering.h"

// In the order that the host tries them. If all decline, the tree runs on Bend's own kernel.
typedef enum { KERNEL_STEPS, KERNEL_LEAVES, KERNEL_KINDS } KernelKind;

typedef struct {
  Program* program;
  Edits* edits;
  const ForkTree* tree;
  KernelKind kind;
  const char* prefix; // of all its names
  Text text;
  Strings macros;
} TreeKernel;

// A def that a `!` can reach and that forks into calls of itself.
typedef struct {
  Definition* segment;
  const ForkTree* tree; // NULL if it is no balanced tree
  const char* why;      // it can have no kernel, or NULL
} TreeCandidate;

typedef struct {
  LIST(TreeCandidate) all; // in file order, less those that only run nested in another's kernel
  Steerings steerings;
} TreeCandidates;

// `passes` are those that run.
TreeCandidates tree_kernel_candidates(Program* program, FlowOptions options, Strings passes);

// Begins a kernel's text with `descend` and runtime-patches/leaf-kernel/path.h.
TreeKernel tree_kernel_open(Program* program, Edits* edits, const ForkTree* tree, KernelKind kind);

// Defines BENDOPT_TREE_<name> until the kernel is closed.
void tree_kernel_define(TreeKernel* kernel, const char* name, const char* pattern, ...)
    __attribute__((format(printf, 3, 4)));

// Prints `flow` as BENDOPT_TREE(<name>), for the device or for the host.
void tree_kernel_add_device_part(TreeKernel* kernel, const char* name, Flow* flow);
void tree_kernel_add_host_part(TreeKernel* kernel, const char* name, const Flow* flow);

// Adds the embedded `patch`, which defines the kernels and, for the host,
//   bool BENDOPT_TREE(fits)(Env e, const Term* root)             whether to take this call
//   Term BENDOPT_TREE(run)(Env e, Term* words, const Term* root) with the arguments lent
// Then has the host steer each `!` that can reach the tree.
void tree_kernel_close(TreeKernel* kernel, const char* patch, Steerings steerings);
