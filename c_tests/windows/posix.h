/* What the tests take from POSIX and MinGW lacks. Every test starts with this file, so none of them knows of Windows. */
#ifndef POSIX_H
#define POSIX_H

#include <direct.h>
#include <io.h>
#include <stdio.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PROT_NONE = 0, PROT_READ = 1, PROT_WRITE = 2, MAP_PRIVATE = 0, MAP_ANONYMOUS = 0, LOCK_SH = 0 };
enum { _SC_PAGESIZE, _SC_NPROCESSORS_ONLN };
#define MAP_FAILED NULL
#define explicit_bzero(start, bytes) memset(start, 0, bytes)
#define mkdir(path, mode) make_folder(path)

char *strcasestr(const char *text, const char *part);
int make_folder(const char *path);
char *mkdtemp(char *pattern);
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
int posix_memalign(void **block, size_t alignment, size_t bytes);
void *mmap(void *at, size_t bytes, int access, int flags, int file, off_t offset);
int mprotect(void *start, size_t bytes, int access);
int munmap(void *start, size_t bytes);
long sysconf(int name);
ssize_t pread(int file, void *data, size_t bytes, off_t offset);
unsigned alarm(unsigned seconds);

/* These fail the test. They are here so that the others in its file can be built. */
void quick_exit(int status);
pid_t fork(void);
pid_t wait(int *status);
pid_t waitpid(pid_t child, int *status, int options);
int flock(int file, int operation);
int mkfifo(const char *path, int mode);
int symlink(const char *target, const char *path);
char *realpath(const char *path, char *resolved);

#ifdef __cplusplus
}
#endif

#endif
