// A system call that meets a closed page fails with EFAULT and raises no signal. So the calls that
// an effect may give a heap address go through a buffer outside the heap. Opening the pages first
// would not do: a turn may close them while one of Bend's I/O threads is still in the call.

#if BENDOPT_GPU_HOST

#include <sys/socket.h>

// Memory that the kernel can write in place of `bytes`.
static inline void* bendopt_buffer_for(void* bytes, size_t size) {
  if (!bendopt_mirror_holds(bytes)) return bytes;
  void* buffer = malloc(size + 1);
  if (buffer == NULL) err_fail("host allocation failed");
  return buffer;
}

// Memory that the kernel can read in place of `bytes`.
static inline void* bendopt_buffer_of(const void* bytes, size_t size) {
  void* buffer = bendopt_buffer_for((void*)bytes, size);
  return buffer == bytes ? buffer : memcpy(buffer, bytes, size);
}

static inline void bendopt_buffer_close(void* buffer, const void* bytes, size_t filled) {
  if (buffer == bytes) return;
  int saved_errno = errno;
  memcpy((void*)bytes, buffer, filled);
  free(buffer);
  errno = saved_errno;
}

// `call` uses `buffer`. A receive may report more than fitted.
#define BENDOPT_INPUT(call)                                                                        \
  void* buffer = bendopt_buffer_for(bytes, size);                                                  \
  ssize_t got = call;                                                                              \
  bendopt_buffer_close(buffer, bytes, got < 0 ? 0 : (size_t)got < size ? (size_t)got : size);      \
  return got
#define BENDOPT_OUTPUT(call)                                                                       \
  void* buffer = bendopt_buffer_of(bytes, size);                                                   \
  ssize_t put = call;                                                                              \
  bendopt_buffer_close(buffer, bytes, 0);                                                          \
  return put

static inline ssize_t bendopt_read(int file, void* bytes, size_t size) {
  BENDOPT_INPUT(read(file, buffer, size));
}

static inline ssize_t bendopt_pread(int file, void* bytes, size_t size, off_t at) {
  BENDOPT_INPUT(pread(file, buffer, size, at));
}

static inline ssize_t bendopt_recv(int file, void* bytes, size_t size, int flags) {
  BENDOPT_INPUT(recv(file, buffer, size, flags));
}

static inline ssize_t bendopt_recvfrom(int file, void* bytes, size_t size, int flags, void* peer,
                                       socklen_t* peer_size) {
  BENDOPT_INPUT(recvfrom(file, buffer, size, flags, (struct sockaddr*)peer, peer_size));
}

static inline ssize_t bendopt_write(int file, const void* bytes, size_t size) {
  BENDOPT_OUTPUT(write(file, buffer, size));
}

static inline ssize_t bendopt_pwrite(int file, const void* bytes, size_t size, off_t at) {
  BENDOPT_OUTPUT(pwrite(file, buffer, size, at));
}

static inline ssize_t bendopt_send(int file, const void* bytes, size_t size, int flags) {
  BENDOPT_OUTPUT(send(file, buffer, size, flags));
}

static inline ssize_t bendopt_sendto(int file, const void* bytes, size_t size, int flags,
                                     const void* peer, socklen_t peer_size) {
  BENDOPT_OUTPUT(sendto(file, buffer, size, flags, (const struct sockaddr*)peer, peer_size));
}

// stdio hands a large buffer straight to the kernel.
static inline size_t bendopt_fread(void* bytes, size_t size, size_t count, FILE* stream) {
  void* buffer = bendopt_buffer_for(bytes, size * count);
  size_t got = fread(buffer, size, count, stream);
  bendopt_buffer_close(buffer, bytes, size * got);
  return got;
}

static inline size_t bendopt_fwrite(const void* bytes, size_t size, size_t count, FILE* stream) {
  void* buffer = bendopt_buffer_of(bytes, size * count);
  size_t put = fwrite(buffer, size, count, stream);
  bendopt_buffer_close(buffer, bytes, 0);
  return put;
}

// These take no parameters, so that a variable or field of the same name is renamed throughout.
#define read bendopt_read
#define pread bendopt_pread
#define recv bendopt_recv
#define recvfrom bendopt_recvfrom
#define write bendopt_write
#define pwrite bendopt_pwrite
#define send bendopt_send
#define sendto bendopt_sendto
#define fread bendopt_fread
#define fwrite bendopt_fwrite

#endif
