/* The first process of an emulated Linux: it runs its arguments, prints how they ended, and powers off. */
#include <stdio.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int status = -1;
    if (argc > 1 && fork() == 0) _exit(execv(argv[1], argv + 1));
    wait(&status);
    dprintf(STDOUT_FILENO, "wait status %d\n", status);
    tcdrain(STDOUT_FILENO);
    return reboot(RB_POWER_OFF);
}
