#include <stdio.h>
#include <tachy.h>

int main(void) {
    printf("Tachy %s\n", tachy_version());
    return 0;
}
