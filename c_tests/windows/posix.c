#include <assert.h>
#include <stdlib.h>
#include <errno.h>
#include <shlwapi.h>
#include <string.h>
#include <windows.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The C library's narrow functions would take the system's code page. Tachy takes UTF-8, as the tests' text is. */
static wchar_t *widen(const char *text, wchar_t wide[static MAX_PATH]) {
    assert(MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, MAX_PATH));
    return wide;
}
#define WIDE(text) widen(text, (wchar_t[MAX_PATH]){0})

FILE *__wrap_fopen(const char *path, const char *mode) { return _wfopen(WIDE(path), WIDE(mode)); }

char *strcasestr(const char *text, const char *part) { return *part ? StrStrIA(text, part) : (char *)text; }

int make_folder(const char *path) { return _wmkdir(WIDE(path)); }

char *mkdtemp(char *pattern) {
    static unsigned made;
    do {
        sprintf(pattern + strlen(pattern) - 6, "%06lx", ((GetCurrentProcessId() << 6) + made++) & 0xffffff);
        if (make_folder(pattern) == 0) return pattern;
    } while (errno == EEXIST);
    return NULL;
}

static int remove_tree(const wchar_t *path) {
    wchar_t inner[MAX_PATH];
    WIN32_FIND_DATAW found;
    if (!(GetFileAttributesW(path) & FILE_ATTRIBUTE_DIRECTORY)) return _wremove(path);
    HANDLE listing = FindFirstFileW(PathCombineW(inner, path, L"*"), &found);
    do {
        if (wcscmp(found.cFileName, L".") && wcscmp(found.cFileName, L".."))
            remove_tree(PathCombineW(inner, path, found.cFileName));
    } while (FindNextFileW(listing, &found));
    FindClose(listing);
    return _wrmdir(path);
}

/* The tests use it only to remove a folder, and MinGW's own knows no UTF-8. */
int nftw(const char *path, int (*visit)(), int descriptors, int flags) { return remove_tree(WIDE(path)); }

int setenv(const char *name, const char *value, int overwrite) { return _wputenv_s(WIDE(name), WIDE(value)); }

int unsetenv(const char *name) { return setenv(name, "", 1); }

/* Whole pages, which `free` can tell from the heap's blocks. */
int posix_memalign(void **block, size_t alignment, size_t bytes) {
    return !(*block = VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void __real_free(void *block);
void __wrap_free(void *block) {
    if ((uintptr_t)block % 65536 || munmap(block, 0)) __real_free(block);
}

static const DWORD PROTECTIONS[] = {PAGE_NOACCESS, PAGE_READONLY, PAGE_READWRITE, PAGE_READWRITE};

void *mmap(void *at, size_t bytes, int access, int flags, int file, off_t offset) {
    return VirtualAlloc(at, bytes, MEM_RESERVE | MEM_COMMIT, PROTECTIONS[access]);
}

int mprotect(void *start, size_t bytes, int access) { return !VirtualProtect(start, bytes, PROTECTIONS[access], &(DWORD){0}); }

int munmap(void *start, size_t bytes) { return !VirtualFree(start, 0, MEM_RELEASE); }

long sysconf(int name) {
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return name == _SC_PAGESIZE ? info.dwPageSize : info.dwNumberOfProcessors;
}

ssize_t pread(int file, void *data, size_t bytes, off_t offset) {
    return lseek(file, offset, SEEK_SET) < 0 ? -1 : read(file, data, bytes);
}

/* ctest's limit serves. */
unsigned alarm(unsigned seconds) { return 0; }

#define MISSING \
    { fprintf(stderr, "Windows has no %s: list this test in c_tests/windows/tests.cmake\n", __func__), _Exit(1); }
pid_t fork(void) MISSING
pid_t wait(int *status) MISSING
pid_t waitpid(pid_t child, int *status, int options) MISSING
int flock(int file, int operation) MISSING
int mkfifo(const char *path, int mode) MISSING
int symlink(const char *target, const char *path) MISSING
char *realpath(const char *path, char *resolved) MISSING
void quick_exit(int status) MISSING
