/* Vehicles from 16-bit sound at 16 kHz. With the argument `clip`, the input is one clip to name. */
#include "board.h"

#define BLOCK 256
#define LONGEST_CLIP (30 * GS_SOUND_RATE)

static gs_vehicle *vehicle;
static gs_vehicle_info info;
static int16_t block[BLOCK];

static void put_answer(uint64_t time, const gs_vehicle_answer *answer) {
    put_text("answer"), put_count(time), put_text(gs_status_name(answer->status));
    put_name(gs_vehicle_class(vehicle, answer->label));
    put_millionths(answer->probabilities, info.classes);
    end_row();
}

static void put_events(void) {
    gs_vehicle_event event;
    while (CALL(gs_vehicle_poll(vehicle, &event))) put_answer(event.time, &event.answer);
}

static void count(void) {
    for (size_t filled; (filled = read_input(block, sizeof block) / sizeof *block);) {
        for (size_t taken = 0; taken < filled; put_events()) {
            taken += CALL(gs_vehicle_push(vehicle, block + taken, filled - taken));
        }
    }
    CALL(gs_vehicle_finish(vehicle));
    put_events();
}

void run(const char *arguments) {
    const void *model = MODEL_BYTES ? model_start : NULL;
    size_t bytes = CALL(gs_vehicle_memory(model, MODEL_BYTES)), clip_bytes = *arguments ? 2 * LONGEST_CLIP : 0;
    char *memory = claim_memory(bytes + clip_bytes);
    CALL(gs_vehicle_start(model, MODEL_BYTES, memory, bytes, &vehicle));
    CALL(gs_vehicle_describe(vehicle, &info));
    end_start();
    if (clip_bytes) {
        gs_vehicle_answer answer;
        int16_t *clip = (int16_t *)(memory + bytes);
        size_t samples = read_input(clip, clip_bytes) / sizeof *clip;
        CALL(gs_vehicle_classify(vehicle, clip, samples, NULL, &answer));
        put_answer(0, &answer);
    } else {
        count();
    }
}
