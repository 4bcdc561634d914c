#include "archive.h"

#include <stdio.h>
#include <string.h>

#include "harness.h"

unsigned char archive[16384];
size_t archive_bytes;

static void append(const void *data, size_t bytes) {
    memcpy(archive + archive_bytes, data, bytes);
    archive_bytes += bytes;
}

/* All zeros, except that output channel c copies input channel first + c, unless first is negative. */
static void append_tensor(const char *layer, unsigned char rank, int32_t inputs, int first) {
    char name[32];
    int32_t dims[] = {3, inputs, 3, 3};
    float values[3 * 12 * 9] = {0};
    unsigned char length = (unsigned char)sprintf(name, "%s.%s", layer, rank == 4 ? "weight" : "bias");
    for (int c = 0; c < 3 && first >= 0; c++) values[(c * inputs + first + c) * 9 + 4] = 1;
    append(&length, 1);
    append(name, length);
    append(&rank, 1);
    append(dims, rank * sizeof *dims);
    append(rank == 4 ? "oihwf" : "xf", rank + 1u);
    append(values, (size_t)(rank == 4 ? 3 * inputs * 9 : 3) * sizeof *values);
}

/* In version 1 of the format. */
void make_archive(void) {
    static const struct {
        const char *name;
        int inputs, first;
    } layers[] = {{"enc_conv0", 9, -1},  {"enc_conv1", 3, -1},  {"enc_conv2", 3, -1},  {"enc_conv3", 3, -1},
                  {"enc_conv4", 3, -1},  {"enc_conv5a", 3, -1}, {"enc_conv5b", 3, -1}, {"dec_conv4a", 6, -1},
                  {"dec_conv4b", 3, -1}, {"dec_conv3a", 6, -1}, {"dec_conv3b", 3, -1}, {"dec_conv2a", 6, -1},
                  {"dec_conv2b", 3, -1}, {"dec_conv1a", 12, 3}, {"dec_conv1b", 3, 0},  {"dec_conv0", 3, 0}};
    append("\xd7\x41\1\0\x20\0\0\0", 8);
    for (size_t i = 0; i < COUNT(layers); i++) {
        append_tensor(layers[i].name, 4, layers[i].inputs, layers[i].first);
        append_tensor(layers[i].name, 1, 0, -1);
    }
}
