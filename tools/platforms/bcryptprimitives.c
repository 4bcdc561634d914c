/* Windows' source of random bytes, for a Wine that lacks it. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T bytes) { return RtlGenRandom(data, (ULONG)bytes); }
