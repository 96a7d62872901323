/*
 * The enclave's only entry point. Occlum measures neither a program's arguments nor the variables that the host may set,
 * so with java as the entry point the host could run its own classes under our measurement. This takes no arguments, and
 * passes on one variable: the address to listen on.
 */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#ifndef TALLY_ROOT
#define TALLY_ROOT "/opt/tallystick"
#endif
#ifndef TALLY_JDK
#define TALLY_JDK "/usr/lib/jvm/java-11-openjdk-amd64"
#endif

int main(void) {
    char *const arguments[] = {
        TALLY_JDK "/bin/java",
        "@" TALLY_ROOT "/java.options",
        "-Djava.library.path=" TALLY_ROOT,
        "-cp",
        TALLY_ROOT "/tallystick-enclave.jar",
        "io.tallystick.enclave.process.OcclumMain",
        NULL,
    };
    const char *address = getenv("TALLY_LISTEN");
    char listen[300];
    snprintf(listen, sizeof listen, "TALLY_LISTEN=%s", address ? address : "127.0.0.1:7422");
    char *const environment[] = {
        "LD_LIBRARY_PATH=" TALLY_JDK "/lib/server:" TALLY_JDK "/lib",
        /* glibc would reserve 64 MiB for each thread, and in an enclave what is reserved is spent. */
        "MALLOC_ARENA_MAX=1",
        listen,
        NULL,
    };

    /* Occlum has no fork. */
    pid_t java;
    int failure = posix_spawn(&java, arguments[0], NULL, NULL, arguments, environment);
    if (failure != 0) {
        fprintf(stderr, "tally: cannot start %s: %s\n", arguments[0], strerror(failure));
        return 2;
    }
    int status;
    while (waitpid(java, &status, 0) < 0) {
        if (errno != EINTR) {
            return 2;
        }
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
