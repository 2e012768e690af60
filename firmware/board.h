/* What the programs need of the board. On QEMU, input and output go through semihosting. */
#ifndef BOARD_H
#define BOARD_H

#include <groundsense.h>

/* The model file, in flash. */
extern const uint8_t model_start[], model_end[];
#define MODEL_BYTES ((size_t)(model_end - model_start))

/* The program. It gets what -append gave. */
void run(const char *arguments);

/* RAM between the static variables and the stack. */
void *claim_memory(size_t bytes);

/* Reads the file `input`. Returns fewer bytes only at its end. */
size_t read_input(void *to, size_t bytes);

/* These write the cells of a row of CSV. */
void put_text(const char *text);
void put_name(gs_name name);
void put_count(uint64_t count);
void put_millionths(const float *values, size_t count);
void end_row(void);

/* Makes a call of the library, counts its instructions, and stops the program if it fails. */
#define CALL(call) (begin_call(), end_call(call))
void begin_call(void);
ptrdiff_t end_call(ptrdiff_t result);

/* Leaves the calls so far out of the instructions for each second, and reports them as the start's. */
void end_start(void);

#endif
