/* QEMU's mps2-an386. The Makefile gives the sizes, so that a program that does not fit does not link. */
MEMORY {
    FLASH (rx) : ORIGIN = 0, LENGTH = FLASH_BYTES
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = RAM_BYTES
}
ENTRY(reset)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > FLASH
    .model : { model_start = .; KEEP(*(.model)) model_end = .; } > FLASH
    .data : { *(.data*) } > RAM
    .bss (NOLOAD) : { bss_start = .; *(.bss*) . = ALIGN(8); free_start = .; } > RAM
    /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}
stack_top = ORIGIN(RAM) + LENGTH(RAM);
ASSERT(SIZEOF(.data) == 0, "nothing copies .data from flash")
