#include "board.h"

#ifdef MODEL
__asm__(".pushsection .model, \"a\"\n.incbin \"" MODEL "\"\n.popsection");
#endif

extern uint32_t bss_start[], free_start[], stack_top[];

#define CPACR (*(volatile uint32_t *)0xE000ED88)
/* Its registers are control, value and reload. It counts down at 25 MHz, and with `-icount shift=0` an instruction
 * takes a nanosecond. */
#define TIMER ((volatile uint32_t *)0x40000000)
#define INSTRUCTIONS_IN_TICK 40
#define PAINT 0xC5AC5AC5

enum { SYS_OPEN = 1, SYS_WRITE0 = 4, SYS_READ = 6, SYS_GET_CMDLINE = 0x15, SYS_EXIT = 0x18 };
enum { EXIT_SUCCESS = 0x20026, EXIT_FAILURE = 0x20023 };

static uint64_t instructions, start_instructions;
static uint32_t call_began, longest_call, input, memory_bytes, is_in_row;

static uint32_t semihost(uint32_t operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static void fail(const char *cause) {
    end_row(), put_text("error"), put_text(cause), end_row();
    semihost(SYS_EXIT, (void *)EXIT_FAILURE);
}

size_t read_input(void *to, size_t bytes) {
    return bytes - semihost(SYS_READ, (uint32_t[]){input, (uint32_t)to, bytes});
}

void put_text(const char *text) {
    if (is_in_row++) semihost(SYS_WRITE0, ",");
    semihost(SYS_WRITE0, text);
}

void put_name(gs_name name) {
    put_text("\"");
    for (int32_t at = 0; at < name.length; at++) {
        semihost(SYS_WRITE0, name.text[at] == '"' ? "\"\"" : (char[]){name.text[at], 0});
    }
    semihost(SYS_WRITE0, "\"");
}

void put_count(uint64_t count) {
    char digits[21], *first = digits + 20;
    *first = 0;
    do *--first = '0' + count % 10;
    while (count /= 10);
    put_text(first);
}

void put_millionths(const float *values, size_t count) {
    while (count--) put_count((uint32_t)(*values++ * 1e6f + 0.5f));
}

void end_row(void) {
    semihost(SYS_WRITE0, "\n");
    is_in_row = 0;
}

void begin_call(void) { call_began = TIMER[1]; }

ptrdiff_t end_call(ptrdiff_t result) {
    uint32_t own = (call_began - TIMER[1]) * INSTRUCTIONS_IN_TICK;
    instructions += own;
    if (own > longest_call) longest_call = own;
    if (result < 0) fail(gs_error_text(result));
    return result;
}

void end_start(void) { start_instructions = instructions, instructions = longest_call = 0; }

static uint32_t *stack_pointer(void) {
    uint32_t *pointer;
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
    return pointer;
}

void *claim_memory(size_t bytes) {
    if (bytes >= (size_t)(stack_pointer() - free_start) * 4) fail("the model needs more RAM");
    memory_bytes = bytes;
    return free_start;
}

static void report(const char *name, uint64_t figure) { put_text("figure"), put_text(name), put_count(figure), end_row(); }

/* Apart from `reset`, since it may use the FPU. */
__attribute__((noinline)) static void start(void) {
    static char line[32];
    TIMER[2] = UINT32_MAX, TIMER[0] = 1;
    input = semihost(SYS_OPEN, (uint32_t[]){(uint32_t) "input", 1, 5});
    if (input == UINT32_MAX) fail("there is no file called input");
    if (semihost(SYS_GET_CMDLINE, (uint32_t[]){(uint32_t)line, sizeof line})) fail("the command line is too long");
    const char *arguments = line;
    while (*arguments && *arguments++ != ' ') {}
    run(arguments);

    uint32_t *deepest = free_start + memory_bytes / 4;
    if (*deepest != PAINT) fail("the stack ran into the stream's memory");
    while (*deepest == PAINT) deepest++;
    report("instructions", instructions);
    report("start_instructions", start_instructions);
    report("longest_call", longest_call);
    report("code", (uint32_t)model_start);
    report("model", MODEL_BYTES);
    report("variables", (free_start - bss_start) * 4);
    report("memory", memory_bytes);
    report("stack", (stack_top - deepest) * 4);
    semihost(SYS_EXIT, (void *)EXIT_SUCCESS);
}

void reset(void) {
    CPACR |= 0xF << 20;
    __asm__ volatile("dsb\nisb");
    for (volatile uint32_t *word = bss_start; word < stack_pointer(); word++) *word = word < free_start ? 0 : PAINT;
    start();
}

static void fault(void) { fail("the processor faulted"); }

__attribute__((section(".vectors"), used)) static const uintptr_t vectors[] = {
    (uintptr_t)stack_top, (uintptr_t)reset, (uintptr_t)fault, (uintptr_t)fault};
