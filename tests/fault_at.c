/* Preloaded into a writer, this counts the calls that change the disk. At call number FAULT_AT it creates the file
   FAULT_MARK, and then kills the process or, if FAULT is "fail", answers that the disk is full. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int calls;

static int strikes(void) {
    if (++calls != atoi(getenv("FAULT_AT"))) return 0;
    close(creat(getenv("FAULT_MARK"), 0600));
    if (strcmp(getenv("FAULT"), "fail") != 0) raise(SIGKILL);
    errno = ENOSPC;
    return 1;
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int rename(const char *from, const char *to) { return strikes() ? -1 : REAL(rename)(from, to); }
int mkdir(const char *path, mode_t mode) { return strikes() ? -1 : REAL(mkdir)(path, mode); }
int rmdir(const char *path) { return strikes() ? -1 : REAL(rmdir)(path); }
int unlink(const char *path) { return strikes() ? -1 : REAL(unlink)(path); }
int fsync(int file) { return strikes() ? -1 : 0; }

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return strikes() ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

ssize_t write(int file, const void *bytes, size_t count) {
    return file > STDERR_FILENO && strikes() ? -1 : REAL(write)(file, bytes, count);
}
