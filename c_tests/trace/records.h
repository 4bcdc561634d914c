/* Reads a trace from docs/trace-format.md alone, without Tachy's reader. It checks no checksum. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

typedef struct {
    char name[64];
    unsigned char values[256];
    uint64_t bytes;
} record;

/* Gives the number of whole tensors, and fills in the first `room` of them. Their names are short. */
static size_t read_records(const char *path, record *records, size_t room) {
    FILE *file = fopen(path, "rb");
    unsigned char description[4096];
    struct {
        uint64_t position, payload_bytes;
        uint32_t description_bytes, checksums[3];
    } frame;
    size_t count = 0;
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    uint64_t length = (uint64_t)ftell(file), position = 12;
    while (fseek(file, (long)position, SEEK_SET) == 0 && fread(&frame, sizeof frame, 1, file) == 1) {
        CHECK(frame.position == position && frame.description_bytes <= sizeof description);
        position += sizeof frame + frame.description_bytes + frame.payload_bytes;
        if (position > length) break;
        CHECK(fread(description, frame.description_bytes, 1, file) == 1);
        if (description[0] != 0x12 || count++ >= room) continue;
        /* Behind the message's length and the source's number. */
        const unsigned char *name = description + (description[1] & 0x80 ? 3 : 2) + 2;
        record *found = memset(&records[count - 1], 0, sizeof(record));
        CHECK(name[0] == 0x12 && name[1] < sizeof found->name);
        memcpy(found->name, name + 2, name[1]);
        found->bytes = frame.payload_bytes;
        size_t kept = found->bytes < sizeof found->values ? found->bytes : sizeof found->values;
        CHECK(fread(found->values, 1, kept, file) == kept);
    }
    fclose(file);
    return count;
}

static int is_record(const record *found, const char *name, const void *values, size_t bytes) {
    return !strcmp(found->name, name) && found->bytes == bytes && !memcmp(found->values, values, bytes);
}
