/* The native half of SgxDevice. Occlum's /dev/sgx answers only ioctl, which Java 11 cannot make. */
#include <errno.h>
#include <fcntl.h>
#include <jni.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define QUOTE_SIZE 0x80047307UL
#define MAKE_QUOTE 0xC0187308UL
#define MAKE_REPORT 0xC0187304UL
#define GET_KEY 0xC010730BUL

enum { REPORT_DATA_BYTES = 64, REPORT_BYTES = 432, KEY_REQUEST_BYTES = 512, KEY_BYTES = 16, MOST_QUOTE_BYTES = 64 << 10 };

static jbyteArray fail(JNIEnv *env, const char *what, int cause) {
    char message[200];
    snprintf(message, sizeof message, "/dev/sgx did not give %s (%s); this must run under Occlum, on SGX hardware", what,
             strerror(cause));
    jclass type = (*env)->FindClass(env, "java/io/IOException");
    if (type != NULL) {
        (*env)->ThrowNew(env, type, message);
    }
    return NULL;
}

/* Returns 0, or the cause. */
static int ask(unsigned long request, void *argument) {
    int device = open("/dev/sgx", O_RDONLY);
    if (device < 0) {
        return errno;
    }
    int cause = ioctl(device, request, argument) < 0 ? errno : 0;
    close(device);
    return cause;
}

static int copy_in(JNIEnv *env, jbyteArray array, void *to, jsize length) {
    if ((*env)->GetArrayLength(env, array) != length) {
        return EINVAL;
    }
    (*env)->GetByteArrayRegion(env, array, 0, length, to);
    return 0;
}

static jbyteArray copy_out(JNIEnv *env, const void *from, jsize length) {
    jbyteArray array = (*env)->NewByteArray(env, length);
    if (array != NULL) {
        (*env)->SetByteArrayRegion(env, array, 0, length, from);
    }
    return array;
}

JNIEXPORT jbyteArray JNICALL Java_io_tallystick_enclave_process_SgxDevice_quote(JNIEnv *env, jobject self, jbyteArray data) {
    (void)self;
    uint8_t report_data[REPORT_DATA_BYTES];
    uint32_t size = 0;
    int cause = copy_in(env, data, report_data, sizeof report_data);
    cause = cause ? cause : ask(QUOTE_SIZE, &size);
    /* The size comes from the host's quoting service. */
    cause = cause ? cause : size == 0 || size > MOST_QUOTE_BYTES ? EINVAL : 0;
    uint8_t *quote = cause ? NULL : calloc(size, 1);
    if (quote == NULL) {
        return fail(env, "a quote", cause ? cause : ENOMEM);
    }
    uint32_t length = size;
    struct {
        const uint8_t *report_data;
        uint32_t *length;
        uint8_t *quote;
    } argument = {report_data, &length, quote};
    cause = ask(MAKE_QUOTE, &argument);
    /* Never more than was set aside, or the host would be sent whatever lies beyond. */
    jbyteArray result = cause ? fail(env, "a quote", cause) : copy_out(env, quote, (jsize)(length < size ? length : size));
    free(quote);
    return result;
}

JNIEXPORT jbyteArray JNICALL Java_io_tallystick_enclave_process_SgxDevice_report(JNIEnv *env, jobject self) {
    (void)self;
    uint8_t report[REPORT_BYTES] = {0};
    struct {
        const void *target_info;
        const void *report_data;
        uint8_t *report;
    } argument = {NULL, NULL, report};
    int cause = ask(MAKE_REPORT, &argument);
    return cause ? fail(env, "a report", cause) : copy_out(env, report, sizeof report);
}

JNIEXPORT jbyteArray JNICALL Java_io_tallystick_enclave_process_SgxDevice_key(JNIEnv *env, jobject self, jbyteArray asked) {
    (void)self;
    _Alignas(16) uint8_t request[KEY_REQUEST_BYTES];
    _Alignas(16) uint8_t key[KEY_BYTES] = {0};
    struct {
        const uint8_t *request;
        uint8_t *key;
    } argument = {request, key};
    int cause = copy_in(env, asked, request, sizeof request);
    cause = cause ? cause : ask(GET_KEY, &argument);
    return cause ? fail(env, "a sealing key", cause) : copy_out(env, key, sizeof key);
}
