/* Terrain from frames of little-endian floats. A frame that is not finite stands for a lost one. */
#include "board.h"

static float frame[GS_MOST_CHANNELS];

void run(const char *arguments) {
    (void)arguments;
    gs_terrain *terrain;
    gs_terrain_info info;
    gs_terrain_answer answer;
    size_t bytes = CALL(gs_terrain_memory(model_start, MODEL_BYTES));
    CALL(gs_terrain_start(model_start, MODEL_BYTES, claim_memory(bytes), bytes, &terrain));
    CALL(gs_terrain_describe(terrain, &info));
    end_start();
    put_text("channels");
    for (uint32_t at = 0; at < info.channels; at++) put_name(gs_terrain_channel(terrain, at));
    end_row();

    /* One frame at a time, as a sensor's interrupt gives them. */
    while (read_input(frame, info.channels * sizeof *frame) == info.channels * sizeof *frame) {
        begin_call();
        ptrdiff_t taken = gs_terrain_push(terrain, frame, 1);
        end_call(taken == GS_ERROR_NOT_FINITE ? gs_terrain_gap(terrain, 1) : taken);
        if (CALL(gs_terrain_poll(terrain, &answer))) {
            put_text("answer"), put_count(answer.end), put_text(gs_status_name(answer.status));
            put_name(gs_terrain_class(terrain, answer.label));
            put_millionths(answer.probabilities, info.classes);
            end_row();
        }
    }
}
