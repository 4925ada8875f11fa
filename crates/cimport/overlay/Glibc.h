#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <fnmatch.h>
#include <fts.h>
#include <ftw.h>
#include <getopt.h>
#include <glob.h>
#include <grp.h>
#include <iconv.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <langinfo.h>
#include <libgen.h>
#include <limits.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <pwd.h>
#include <regex.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/ipc.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <syslog.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>
#include <wchar.h>
#include <wctype.h>
#include <wordexp.h>

// Swift cannot call a variadic function, so the overlay calls these.
static inline int _apus_openat(int folder, const char *path, int flags, mode_t mode) { return openat(folder, path, flags, mode); }
static inline int _apus_fcntl(int file, int command, intptr_t argument) { return fcntl(file, command, argument); }
static inline int _apus_ioctl(int file, unsigned long request, intptr_t argument) { return ioctl(file, request, argument); }
static inline sem_t *_apus_sem_open(const char *name, int flags, mode_t mode, unsigned value) {
  return sem_open(name, flags, mode, value);
}

// The bits of a file's mode have its type.
#undef S_IFMT
#define S_IFMT ((mode_t)0170000)
#undef S_IFIFO
#define S_IFIFO ((mode_t)0010000)
#undef S_IFCHR
#define S_IFCHR ((mode_t)0020000)
#undef S_IFDIR
#define S_IFDIR ((mode_t)0040000)
#undef S_IFBLK
#define S_IFBLK ((mode_t)0060000)
#undef S_IFREG
#define S_IFREG ((mode_t)0100000)
#undef S_IFLNK
#define S_IFLNK ((mode_t)0120000)
#undef S_IFSOCK
#define S_IFSOCK ((mode_t)0140000)
#undef S_ISUID
#define S_ISUID ((mode_t)04000)
#undef S_ISGID
#define S_ISGID ((mode_t)02000)
#undef S_ISVTX
#define S_ISVTX ((mode_t)01000)
#undef S_IRWXU
#define S_IRWXU ((mode_t)0700)
#undef S_IRUSR
#define S_IRUSR ((mode_t)0400)
#undef S_IWUSR
#define S_IWUSR ((mode_t)0200)
#undef S_IXUSR
#define S_IXUSR ((mode_t)0100)
#undef S_IRWXG
#define S_IRWXG ((mode_t)070)
#undef S_IRGRP
#define S_IRGRP ((mode_t)040)
#undef S_IWGRP
#define S_IWGRP ((mode_t)020)
#undef S_IXGRP
#define S_IXGRP ((mode_t)010)
#undef S_IRWXO
#define S_IRWXO ((mode_t)07)
#undef S_IROTH
#define S_IROTH ((mode_t)04)
#undef S_IWOTH
#define S_IWOTH ((mode_t)02)
#undef S_IXOTH
#define S_IXOTH ((mode_t)01)
