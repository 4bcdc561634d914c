/* What the process holds, as Linux and glibc tell it. It does not call Tachy. */
#ifndef USAGE_H
#define USAGE_H

typedef struct {
    long heap_bytes, resident_bytes, mappings, descriptors, threads, keys;
} usage;

usage measure_usage(void);
/* Whether nothing has grown since `before`, but memory by up to `slack_bytes`. It prints the figures if so asked, or if
 * something has. */
int is_flat_since(usage before, long slack_bytes, int prints);

#endif
