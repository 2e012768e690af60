/* Names the terrain in frames from standard input: numbers between commas or spaces, in the order that it prints.
 *
 *     cargo build --release --manifest-path crates/ffi/Cargo.toml
 *     gcc examples/c/terrain.c -I crates/ffi/include crates/ffi/target/release/libgroundsense.a -o terrain
 *     groundsense demo -o demo
 *     tail -n +2 demo/drive.csv | cut -d, -f2-7 | ./terrain demo/terrain.model
 */
#include <groundsense.h>
#include <stdio.h>
#include <stdlib.h>

static ptrdiff_t checked(ptrdiff_t result) {
    if (result < 0) {
        fprintf(stderr, "error: %s\n", gs_error_text((int32_t)result));
        exit(1);
    }
    return result;
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file || fseek(file, 0, SEEK_END)) return fputs("usage: terrain MODEL < frames\n", stderr), 2;
    size_t model_bytes = (size_t)ftell(file);
    void *model = malloc(model_bytes);
    rewind(file);
    model_bytes = model ? fread(model, 1, model_bytes, file) : 0;
    fclose(file);

    gs_terrain *terrain;
    gs_terrain_info info;
    size_t memory_bytes = (size_t)checked(gs_terrain_memory(model, model_bytes));
    void *memory = malloc(memory_bytes);
    checked(gs_terrain_start(model, model_bytes, memory, memory_bytes, &terrain));
    checked(gs_terrain_describe(terrain, &info));
    fprintf(stderr, "frames at %g Hz of", info.rate);
    for (uint32_t at = 0; at < info.channels; at++) {
        gs_name channel = gs_terrain_channel(terrain, at);
        fprintf(stderr, " %.*s", (int)channel.length, channel.text);
    }
    fputs("\n", stderr);

    float frame[GS_MOST_CHANNELS];
    uint32_t filled = 0;
    while (scanf("%f ,", &frame[filled]) == 1) {
        if (++filled < info.channels) continue;
        filled = 0;
        checked(gs_terrain_push(terrain, frame, 1));
        gs_terrain_answer answer;
        if (checked(gs_terrain_poll(terrain, &answer))) {
            gs_name label = gs_terrain_class(terrain, (uint32_t)answer.label);
            printf("%.2f,%.*s,%.3f,%s\n", (double)answer.end / info.rate, (int)label.length, label.text,
                   answer.probabilities[answer.label], gs_status_name(answer.status));
        }
    }
    free(memory);
    free(model);
    if (filled || !feof(stdin)) return fputs("error: the input is not whole frames of numbers\n", stderr), 1;
    return 0;
}
