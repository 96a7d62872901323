/*
 * A stand-in for Occlum's /dev/sgx, linked into a test build of the shim with --wrap. It derives each request's number
 * from Linux's own macros, reads each argument by offset, and aborts on anything else. Its quote is only the report data
 * and padding, so it satisfies no policy.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define EXPECT(holds) ((holds) ? (void)0 : (fprintf(stderr, "stand-in: %s is false\n", #holds), abort()))

enum { QUOTE_BYTES = 100, ISVSVN = 0x0107, CONFIGSVN = 0x0209, CPUSVN_BYTE = 0x5c };

int __real_open(const char *path, int flags, ...);

int __wrap_open(const char *path, int flags, ...) {
    EXPECT(strcmp(path, "/dev/sgx") == 0);
    return __real_open("/dev/null", flags);
}

static uint8_t *pointer(const void *argument, int place) {
    uint8_t *value;
    memcpy(&value, (const uint8_t *)argument + 8 * place, 8);
    return value;
}

static uint64_t number(const uint8_t *bytes, int at, int length) {
    uint64_t value = 0;
    memcpy(&value, bytes + at, (size_t)length);
    return value;
}

static void quote(const uint8_t *report_data, const uint8_t *length, uint8_t *out) {
    EXPECT(number(length, 0, 4) == QUOTE_BYTES);
    memset(out, 'q', QUOTE_BYTES);
    memcpy(out, report_data, 64);
}

static void report(uint8_t *out) {
    memset(out, 0xee, 432);
    memset(out, CPUSVN_BYTE, 16);
    memcpy(out + 258, &(uint16_t){ISVSVN}, 2);
    memcpy(out + 260, &(uint16_t){CONFIGSVN}, 2);
}

static void key(const uint8_t *request, uint8_t *out) {
    EXPECT(number(request, 0, 2) == 4);
    EXPECT(number(request, 2, 2) == 3);
    EXPECT(number(request, 4, 2) == ISVSVN);
    EXPECT(number(request, 6, 2) == 0);
    for (int at = 8; at < 24; at++) {
        EXPECT(request[at] == CPUSVN_BYTE);
    }
    EXPECT(number(request, 24, 8) == 0xFF0000000000000BULL);
    EXPECT(number(request, 32, 8) == 0);
    EXPECT(number(request, 40, 8) != 0 && number(request, 64, 8) != 0);
    EXPECT(number(request, 72, 4) == 0xF0000000);
    EXPECT(number(request, 76, 2) == CONFIGSVN);
    for (int at = 78; at < 512; at++) {
        EXPECT(request[at] == 0);
    }
    for (int i = 0; i < 16; i++) {
        out[i] = request[40 + i] ^ request[56 + i];
    }
}

int __wrap_ioctl(int device, unsigned long request, void *argument) {
    EXPECT(fcntl(device, F_GETFD) >= 0);
    if (request == _IOR('s', 7, uint32_t)) {
        memcpy(argument, &(uint32_t){QUOTE_BYTES}, 4);
    } else if (request == _IOWR('s', 8, uint8_t[24])) {
        quote(pointer(argument, 0), pointer(argument, 1), pointer(argument, 2));
    } else if (request == _IOWR('s', 4, uint8_t[24])) {
        EXPECT(pointer(argument, 0) == NULL && pointer(argument, 1) == NULL);
        report(pointer(argument, 2));
    } else {
        EXPECT(request == _IOWR('s', 11, uint8_t[16]));
        key(pointer(argument, 0), pointer(argument, 1));
    }
    return 0;
}
