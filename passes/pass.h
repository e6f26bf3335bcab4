// What a pass is, and what it works with.
#pragma once

#include "contract/contract.h"
#include "emit/edits.h"
#include "emit/tables.h"
#include "ir/program.h"

typedef enum { TARGET_CPU = 1, TARGET_CUDA = 2, TARGET_VULKAN = 4, TARGET_ALL = 7 } Target;

typedef struct Job Job;

typedef struct {
  const char* name;
  const char* summary; // one line, for --list-passes
  Target default_for;  // it can be asked for on any target
  const char* needs;   // contract entries, separated by spaces
  void (*run)(Job* job);
  bool reads_output; // it runs last, and may call job_output
} Pass;

extern const Pass* const pass_table[]; // in the order they run; NULL ends it
const Pass* pass_find(const char* name);

typedef struct {
  bool is_missed;
  const Definition* definition; // NULL if it is about the whole file
  int offset;                   // in Program.text
  int count;                    // of things changed or left: masks, polls, sinks, trees
  const char* message;
} Remark;

typedef struct {
  const Pass* pass;
  int applied, missed; // remarks of each kind
  LIST(Remark) remarks;
  const char* broken_entry; // the contract entry that kept it from running, if any
  double seconds;
} PassResult;

// What the command line asks of the pipeline.
typedef struct {
  Target target;
  Strings passes;          // by name, in any order
  Strings untouched;       // definitions that no pass may change, for finding the one to blame
  const char* gpu_arch;    // such as "sm_90", or NULL
  const char* keep_folder; // where to leave intermediate files, or NULL
  bool is_verbose;         // print each command that is started
} Request;

// State that several passes build up and that is printed once, such as the plans for loops.
typedef void* SharedMaker(Job* job);
typedef void SharedFinisher(Job* job, void* state);
typedef struct {
  const char* name;
  void* state;
  SharedFinisher* finish;
} Shared;

struct Job {
  const Request* request;
  Program* program;
  Contract* contract;
  Edits edits;
  Tables tables;
  LIST(Shared) shared;
  Strings passes;     // those that run: the ones asked for whose contract entries hold
  PassResult* result; // of the running pass
  const char* error;  // set by a pass that can't go on; the run then fails
};

// `count` goes to Remark.count. The definition's title is put in front of the message.
void remark_applied(Job* job, const Definition* definition, int count, const char* pattern, ...)
    __attribute__((format(printf, 4, 5)));
// Give the cause and, where there is one, what to change in the Bend source.
void remark_missed(Job* job, const Definition* definition, int count, const char* pattern, ...)
    __attribute__((format(printf, 4, 5)));

// How many bytes of host code a family of passes may add: `percent` of the input, which keeps
// clang's time on a large program in bounds, but always enough for a small one.
int job_allowance(const Job* job, int percent);

bool job_may_change(const Job* job, const Definition* definition);

// The state called `name`, made on first use. `finish`, which may be NULL, makes its edits after
// the last pass that doesn't read the output.
void* job_shared(Job* job, const char* name, SharedMaker* make, SharedFinisher* finish);

Text job_output(const Job* job); // the file with the edits so far
