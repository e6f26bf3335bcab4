// Runs expressions (evaluate.c), statements and calls (execute.c) on the machine.
#pragma once

#include "contract/arithmetic.h"

// A record, array or function gives its address.
Word evaluate(Machine* machine, const Node* expression);
bool evaluate_condition(Machine* machine, const Node* expression);
Word evaluate_variable(Machine* machine, const Symbol* symbol); // its address

void evaluate_store(Machine* machine, Word address, const Type* type, Word value);
void evaluate_initializer(Machine* machine, Word address, const Type* type, const Node* initial);

Word evaluate_call(Machine* machine, const char* function, int count, const Operand* arguments);
