/* What a caller can get wrong. It is C and C++ alike, and takes a terrain model and a vehicle model. */
#include <assert.h>
#include <groundsense.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

GS_ALIGNED static char terrain_file[4 << 20];
GS_ALIGNED static char vehicle_file[4 << 20];
GS_ALIGNED static char spare[(4 << 20) + 8];
GS_ALIGNED static char memory[1 << 20];
static float frames[4096 * GS_MOST_CHANNELS];
static int16_t sound[GS_SOUND_RATE];

static size_t load(const char *path, char *to) {
    FILE *file = fopen(path, "rb");
    assert(file);
    size_t bytes = fread(to, 1, 4 << 20, file);
    fclose(file);
    return bytes;
}

static void bad_models(size_t bytes, size_t vehicle_bytes) {
    assert(gs_terrain_memory(NULL, bytes) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_memory(NULL, 0) == GS_ERROR_NOT_A_MODEL);
    assert(gs_terrain_memory("time,ax,ay,az", 13) == GS_ERROR_NOT_A_MODEL);
    assert(gs_terrain_memory(terrain_file, bytes - 1) == GS_ERROR_DAMAGED);
    assert(gs_terrain_memory(vehicle_file, vehicle_bytes) == GS_ERROR_OTHER_JOB);
    assert(gs_vehicle_memory(terrain_file, bytes) == GS_ERROR_OTHER_JOB);
    assert(gs_vehicle_memory(vehicle_file, 0) == GS_ERROR_NOT_A_MODEL);
    assert(gs_terrain_memory(memcpy(spare + 1, terrain_file, bytes), bytes) == GS_ERROR_ALIGNMENT);
    memcpy(spare, terrain_file, bytes);
    for (size_t at = 16; at < bytes; at += bytes / 50) {
        spare[at] ^= 4;
        assert(gs_terrain_memory(spare, bytes) == GS_ERROR_DAMAGED);
        spare[at] ^= 4;
    }
    spare[8] = 99;
    assert(gs_terrain_memory(spare, bytes) == GS_ERROR_VERSION);
}

static void terrain(size_t bytes) {
    gs_terrain *stream = NULL;
    gs_terrain_info info;
    gs_terrain_answer answer;
    size_t needed = (size_t)gs_terrain_memory(terrain_file, bytes);
    assert(needed < sizeof memory);
    memset(memory, 0xff, sizeof memory);
    assert(gs_terrain_push((gs_terrain *)memory, frames, 1) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_start(terrain_file, bytes, memory, needed - 1, &stream) == GS_ERROR_MEMORY);
    assert(gs_terrain_start(terrain_file, bytes, memory + 4, needed, &stream) == GS_ERROR_ALIGNMENT);
    assert(gs_terrain_start(terrain_file, bytes, NULL, needed, &stream) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_start(terrain_file, bytes, memory, needed, NULL) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_poll(stream, &answer) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_start(terrain_file, bytes, memory, needed, &stream) == 0);
    assert(gs_terrain_describe(stream, &info) == 0 && info.rate == 100 && info.channels == 6 && info.classes == 4);
    assert(!strncmp(gs_terrain_class(stream, 3).text, "sand", 4) && gs_terrain_class(stream, 3).length == 4);
    assert(gs_terrain_class(stream, 4).length == 0 && gs_terrain_channel(NULL, 0).length == 0);
    assert(gs_vehicle_finish((gs_vehicle *)stream) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_gap((gs_terrain *)memcpy(spare, memory, needed), 1) == GS_ERROR_ARGUMENT);

    assert(gs_terrain_push(stream, NULL, 0) == 0 && gs_terrain_push(stream, NULL, 1) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_push(stream, frames, (size_t)-1) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_push(stream, (float *)(spare + 2), 1) == GS_ERROR_ALIGNMENT);
    frames[3 * 6 + 1] = NAN;
    assert(gs_terrain_push(stream, frames, 10) == 3);
    assert(gs_terrain_push(stream, frames + 3 * 6, 7) == GS_ERROR_NOT_FINITE);
    assert(gs_terrain_gap(stream, 1) == 0 && gs_terrain_poll(stream, &answer) == 0);

    /* The largest floats still give probabilities, and a status that says not to trust them. */
    for (size_t at = 0; at < sizeof frames / sizeof *frames; at++) frames[at] = rand() % 2 ? 3e38f : -3e38f;
    assert(gs_terrain_push(stream, frames, 4096) == (ptrdiff_t)info.window);
    assert(gs_terrain_push(stream, frames, 1) == 0 && gs_terrain_gap(stream, 1) == GS_ERROR_PENDING);
    assert(gs_terrain_poll(stream, NULL) == GS_ERROR_ARGUMENT);
    assert(gs_terrain_poll(stream, &answer) == 1 && answer.end == 4 + info.window && answer.status == GS_UNFAMILIAR);
    const float *own = answer.probabilities;
    assert(fabsf(own[0] + own[1] + own[2] + own[3] - 1) < 1e-5f && gs_terrain_poll(stream, &answer) == 0);
    assert(memory[needed] == (char)0xff);
}

static void vehicle(size_t bytes) {
    gs_vehicle *stream;
    gs_vehicle_info info;
    gs_vehicle_event event;
    size_t needed = (size_t)gs_vehicle_memory(vehicle_file, bytes), bare = (size_t)gs_vehicle_memory(NULL, 0);
    assert(bare < needed / 10 && needed < sizeof memory);
    assert(gs_vehicle_start(NULL, 0, memory, bare, &stream) == 0);
    assert(gs_vehicle_describe(stream, &info) == 0 && info.classes == 0 && gs_vehicle_class(stream, 0).length == 0);
    assert(gs_vehicle_classify(stream, sound, GS_SOUND_RATE, NULL, &event.answer) == GS_ERROR_NOT_A_MODEL);
    assert(gs_vehicle_start(vehicle_file, bytes, memory, needed - 1, &stream) == GS_ERROR_MEMORY);
    assert(gs_vehicle_start(vehicle_file, bytes, memory, needed, &stream) == 0);
    assert(gs_vehicle_describe(stream, &info) == 0 && info.classes == 3 && info.columns == 0);
    assert(gs_vehicle_push(stream, (int16_t *)(spare + 1), 1) == GS_ERROR_ALIGNMENT);
    assert(gs_vehicle_classify(stream, sound, 100, NULL, &event.answer) == GS_ERROR_SHORT_CLIP);
    assert(gs_vehicle_classify(stream, sound, GS_SOUND_RATE, NULL, &event.answer) == 0);
    assert(event.answer.status == GS_UNFAMILIAR && event.answer.probabilities[event.answer.label] > 0.33f);
    for (int lap = 0; lap < 3; lap++) {
        assert(gs_vehicle_push(stream, sound, GS_SOUND_RATE) == GS_SOUND_RATE);
        assert(gs_vehicle_gap(stream, lap ? UINT64_MAX : 100) == 0);
    }
    assert(gs_vehicle_finish(stream) == 0 && gs_vehicle_poll(stream, &event) == 0);
    assert(memory[needed] == (char)0xff);
}

int main(int count, char **arguments) {
    assert(count == 3);
    size_t terrain_bytes = load(arguments[1], terrain_file), vehicle_bytes = load(arguments[2], vehicle_file);
    bad_models(terrain_bytes, vehicle_bytes);
    terrain(terrain_bytes);
    vehicle(vehicle_bytes);
    assert(strstr(gs_error_text(GS_ERROR_LEFT_OUT), "neighbours") && strstr(gs_error_text(INT32_MIN), "not an"));
    assert(!strcmp(gs_status_name(GS_OVERLAP), "overlap") && !strcmp(gs_status_name(-1), "unknown"));
    return 0;
}
