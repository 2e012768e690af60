/* groundsense for C and C++: terrain from vibration, and vehicles from sound.
 *
 * The library has no heap, no static variables and no I/O. A stream lives in memory that you own, and reads the
 * file that `train` wrote in place. Both must stay where they are while it is in use; there is nothing to close.
 * Streams are independent, and each is for one thread or interrupt at a time.
 *
 * `push` takes samples until a result is due, and returns how many it took. `poll` works that result out:
 *
 *     while (count > 0) {
 *         ptrdiff_t taken = gs_terrain_push(terrain, frames, count);
 *         if (taken < 0) return taken;
 *         frames += taken * info.channels, count -= taken;
 *         while (gs_terrain_poll(terrain, &answer) == 1) use(&answer);
 *     }
 *
 * A negative result is a gs_error, and the call has then changed no stream.
 */
#ifndef GROUNDSENSE_H
#define GROUNDSENSE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#define GS_ALIGNED alignas(8)
#else
/* Put before the array of a model or of a stream's memory. Memory must start at a multiple of 8, a model at one of 4. */
#define GS_ALIGNED _Alignas(8)
#endif

/* Samples a second of all sound. */
#define GS_SOUND_RATE 16000
/* The most values in a frame of any terrain model. */
#define GS_MOST_CHANNELS 44

enum gs_error {
    GS_ERROR_ARGUMENT = -1,    /* A null pointer, an impossible count, or a stream that was not started. */
    GS_ERROR_ALIGNMENT = -2,   /* A pointer is not at the multiple that it needs. */
    GS_ERROR_MEMORY = -3,      /* The memory is smaller than gs_*_memory says. */
    GS_ERROR_NOT_A_MODEL = -4, /* The bytes are no model file, or the call needs a model and the stream has none. */
    GS_ERROR_VERSION = -5,     /* The model is in the format of another release. */
    GS_ERROR_OTHER_JOB = -6,   /* The model was trained for another job. */
    GS_ERROR_DAMAGED = -7,     /* The model is cut short or over 1 GiB, or its checksum or contents are wrong. */
    GS_ERROR_NOT_FINITE = -8,  /* The first frame holds a NaN or an infinity. */
    GS_ERROR_SHORT_CLIP = -9,  /* The clip is under half a second long. */
    GS_ERROR_PENDING = -10,    /* A result from before the gap is due: poll first. */
    GS_ERROR_LEFT_OUT = -11    /* The model has knn, pnn or svm-knn: build with --features neighbours. */
};

/* How far a result can be trusted. */
enum gs_status {
    GS_OK = 0,
    GS_STILL = 1,      /* Terrain: the robot is not moving, and the belief is kept. */
    GS_UNFAMILIAR = 2, /* Unlike anything trained on, or in units that fit nothing. */
    GS_GAP = 3,        /* Terrain: the first window after a gap. */
    GS_OVERLAP = 4     /* Vehicles: another is heard about as loudly at the same time. */
};

/* A sentence for a gs_error, and the command line's word for a gs_status. Neither is ever null. */
const char *gs_error_text(int32_t error);
const char *gs_status_name(int32_t status);

/* UTF-8 in the model, with no zero at its end: print it with "%.*s". Past the last name, it is empty. */
typedef struct gs_name {
    const char *text;
    int32_t length;
} gs_name;

/* ---- Terrain ---- */

typedef struct gs_terrain gs_terrain;

typedef struct gs_terrain_info {
    float rate;        /* Frames a second. */
    uint32_t channels; /* Values in a frame. */
    uint32_t classes;
    uint32_t window;   /* Frames in a window. */
    uint32_t hop;      /* Frames from one answer to the next. */
} gs_terrain_info;

/* Its arrays have a value for each class, and last until the stream's next call. */
typedef struct gs_terrain_answer {
    uint64_t end;                   /* Frames from the stream's start to the window's end, lost ones included. */
    const float *probabilities;     /* Given this window and all before it. */
    const float *raw_probabilities; /* Given this window alone. */
    int32_t label;                  /* The likeliest class of each. */
    int32_t raw_label;
    int32_t status;                 /* A gs_status. */
} gs_terrain_answer;

/* The bytes of memory that a model needs. They are the same on every processor. */
ptrdiff_t gs_terrain_memory(const void *model, size_t model_bytes);

/* Checks the model, and starts a stream in `memory`, which may hold anything. Returns 0 and sets `*terrain`. */
int32_t gs_terrain_start(const void *model, size_t model_bytes, void *memory, size_t memory_bytes,
                         gs_terrain **terrain);

int32_t gs_terrain_describe(const gs_terrain *terrain, gs_terrain_info *info);
gs_name gs_terrain_channel(const gs_terrain *terrain, uint32_t index);
gs_name gs_terrain_class(const gs_terrain *terrain, uint32_t index);

/* Takes up to `count` evenly spaced frames at the model's rate: each a value for every channel, in order, in m/s^2
 * and rad/s. It only copies. It stops when an answer is due, and before a frame that is not finite. */
ptrdiff_t gs_terrain_push(gs_terrain *terrain, const float *frames, size_t count);

/* So many frames were lost. No window spans the gap, and the belief starts afresh after it. */
int32_t gs_terrain_gap(gs_terrain *terrain, uint64_t lost);

/* Returns 1 and writes the answer that is due, or returns 0. */
int32_t gs_terrain_poll(gs_terrain *terrain, gs_terrain_answer *answer);

/* ---- Vehicles ---- */

typedef struct gs_vehicle gs_vehicle;

typedef struct gs_vehicle_info {
    uint32_t classes; /* All are 0 without a model. */
    uint32_t columns; /* Values that the model reads from a trigger. */
    uint32_t window;  /* Samples that a class is told from. */
} gs_vehicle_info;

typedef struct gs_vehicle_answer {
    const float *probabilities; /* For each class, until the stream's next call. Null without a model. */
    int32_t label;              /* The likeliest class, or -1 without a model. */
    int32_t status;             /* A gs_status. */
} gs_vehicle_answer;

/* Times are samples from the stream's start, lost ones included. */
typedef struct gs_vehicle_event {
    uint64_t time;  /* The loudest moment. */
    uint64_t start; /* Where it rose to 6 dB below that, and fell as far. */
    uint64_t end;
    float level;    /* Decibels of no fixed reference. */
    float height;   /* Decibels above the background. */
    gs_vehicle_answer answer;
} gs_vehicle_event;

/* As for terrain. A null `model` of 0 bytes counts vehicles without naming them, in far less memory. */
ptrdiff_t gs_vehicle_memory(const void *model, size_t model_bytes);
int32_t gs_vehicle_start(const void *model, size_t model_bytes, void *memory, size_t memory_bytes,
                         gs_vehicle **vehicle);

int32_t gs_vehicle_describe(const gs_vehicle *vehicle, gs_vehicle_info *info);
gs_name gs_vehicle_class(const gs_vehicle *vehicle, uint32_t index);
gs_name gs_vehicle_column(const gs_vehicle *vehicle, uint32_t index);

/* Listens to up to `count` samples of one channel at GS_SOUND_RATE. It stops when an event is due. */
ptrdiff_t gs_vehicle_push(gs_vehicle *vehicle, const int16_t *samples, size_t count);

/* So many samples were lost. Up to a tenth of a second is heard as silence; more is a gs_vehicle_finish too. */
int32_t gs_vehicle_gap(gs_vehicle *vehicle, uint64_t lost);

/* The sound has ended, so the rest of its events are due. */
int32_t gs_vehicle_finish(gs_vehicle *vehicle);

/* Returns 1 and writes the event that is due, or returns 0. Several may be due at once. */
int32_t gs_vehicle_poll(gs_vehicle *vehicle, gs_vehicle_event *event);

/* Names the loudest moment of a clip that something else has cut, and leaves the stream as it is. `values` is null,
 * or has one for each column; NaN counts as the mean. */
int32_t gs_vehicle_classify(gs_vehicle *vehicle, const int16_t *clip, size_t count, const float *values,
                            gs_vehicle_answer *answer);

#ifdef __cplusplus
}
#endif

#endif
