/* Preloaded, it makes every file system refuse hard links, as FAT and some network and FUSE ones do. */
#include <errno.h>

int link(const char *from, const char *to) {
    (void) from;
    (void) to;
    errno = EPERM;
    return -1;
}
