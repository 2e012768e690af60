# make JOB=terrain MODEL=terrain.model [FLASH=128K RAM=16K]; without a model, JOB=vehicle only counts.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
JOB ?= terrain
FLASH ?= 4M
RAM ?= 4M
LIBRARY ?= $(HERE)../crates/ffi/target/thumbv7em-none-eabihf/release/libgroundsense.a
IMAGE ?= $(JOB).elf

.PHONY: image
image:
	arm-none-eabi-gcc -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -std=c11 -Os -Wall -Wextra -Werror \
	    -ffreestanding -nostdlib -I "$(HERE)../crates/ffi/include" $(if $(MODEL),-DMODEL='"$(MODEL)"') \
	    -Wl,--gc-sections,-z,noexecstack,--defsym=FLASH_BYTES=$(FLASH),--defsym=RAM_BYTES=$(RAM) -T "$(HERE)link.ld" \
	    "$(HERE)board.c" "$(HERE)$(JOB).c" "$(LIBRARY)" -o "$(IMAGE)"
