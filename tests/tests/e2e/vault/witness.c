/* Preloaded into a real process, this watches its files and its memory, and makes its disk fail.
 *
 * WITNESS_STEPS names a file that gets a line, "call path", for each step that changes or syncs a file.
 * WITNESS_BYTES names a file that gets a copy of all that is written to any file, unlinked temporary ones included.
 * WITNESS_KILL is the step at which the process gets SIGKILL, and WITNESS_FULL the one from which the disk is full.
 *   If that step is a write, half of it happens.
 * WITNESS_SEEK is text to look for in all writable memory, with each byte raised by one so that it is not found itself.
 *   It is sought at the first read of vault.db and at its first write, and what is found is said on standard error. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static long steps;

static long setting(const char *name) { return getenv(name) ? atol(getenv(name)) : LONG_MAX; }

static void append(const char *name, const void *bytes, size_t length) {
    int file = getenv(name) ? open(getenv(name), O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
    if (file >= 0 && (syscall(SYS_write, file, bytes, length) < 0 || close(file))) abort();
}

/* The type of the file behind a descriptor other than the standard three, and its path. */
static mode_t identify(int descriptor, char path[PATH_MAX]) {
    char link[32];
    struct stat file;
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = 0;
    return descriptor > 2 && fstat(descriptor, &file) == 0 ? file.st_mode & S_IFMT : 0;
}

static void seek(const char *when, const char *path, int *done) {
    const char *raised = getenv("WITNESS_SEEK"), *name = strrchr(path, '/');
    if (!raised || !name || strcmp(name, "/vault.db") || (*done)++) return;
    size_t length = strlen(raised), found = 0;
    char *start, *end, mode[5];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fscanf(maps, "%p-%p %4s%*[^\n]", (void **)&start, (void **)&end, mode) == 3) {
        for (char *at = start; strcmp(mode, "rw-p") == 0 && at + length <= end; at++) {
            size_t same = 0;
            while (same < length && at[same] + 1 == raised[same]) same++;
            found += same == length;
        }
    }
    fclose(maps);
    dprintf(2, "%s in memory at the first %s\n", found ? "found" : "not", when);
}

/* Counts a step, and says whether the fault comes with this very one. */
static int step(const char *call, const char *path) {
    char line[PATH_MAX + 16];
    append("WITNESS_STEPS", line, snprintf(line, sizeof line, "%s %s\n", call, path));
    steps++;
    return steps == setting("WITNESS_KILL") || steps == setting("WITNESS_FULL");
}

static int is_full(void) {
    if (steps == setting("WITNESS_KILL")) kill(getpid(), SIGKILL);
    if (steps < setting("WITNESS_FULL")) return 0;
    errno = ENOSPC;
    return 1;
}

static ssize_t put(long call, int descriptor, const void *bytes, size_t length, off64_t offset) {
    static int sought;
    char path[PATH_MAX];
    if (identify(descriptor, path) == S_IFREG) {
        seek("write", path, &sought);
        append("WITNESS_BYTES", bytes, length);
        if (step("write", path)) syscall(call, descriptor, bytes, length / 2, offset);
        if (is_full()) return -1;
    }
    return syscall(call, descriptor, bytes, length, offset);
}

ssize_t write(int descriptor, const void *bytes, size_t length) { return put(SYS_write, descriptor, bytes, length, 0); }

ssize_t pwrite64(int descriptor, const void *bytes, size_t length, off64_t offset) {
    return put(SYS_pwrite64, descriptor, bytes, length, offset);
}

ssize_t pread64(int descriptor, void *bytes, size_t length, off64_t offset) {
    static int sought;
    char path[PATH_MAX];
    if (!sought && getenv("WITNESS_SEEK") && identify(descriptor, path) == S_IFREG) seek("read", path, &sought);
    return syscall(SYS_pread64, descriptor, bytes, length, offset);
}

/* Nothing is really synced: the machine stays up, and the tests need not wait for the disk. */
int fsync(int descriptor) {
    char path[PATH_MAX];
    mode_t type = identify(descriptor, path);
    step("sync", path);
    return is_full() && type == S_IFREG ? -1 : 0;
}

int fdatasync(int descriptor) { return fsync(descriptor); }

int unlink(const char *path) {
    step("unlink", path);
    is_full();
    return syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}
