/* A DLL with a destructor, as a plug-in's global objects have. The test says what it does. */
#include <windows.h>

__declspec(dllexport) void (*destructor)(void);

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved) {
    (void)module, (void)reserved;
    if (reason == DLL_PROCESS_DETACH) destructor();
    return TRUE;
}
