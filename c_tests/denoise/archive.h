/* Weights for colour, albedo and normal whose network passes the colour through unchanged. */
#ifndef ARCHIVE_H
#define ARCHIVE_H

#include <stddef.h>

extern unsigned char archive[];
extern size_t archive_bytes;

void make_archive(void);

#endif
