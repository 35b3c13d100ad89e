// Makes each kind of system call in turn, and prints the first that fails. Its namesakes in other languages do the
// same. With a number, it instead opens a file that many times in each of 4 threads of 2 processes, and prints each
// failure.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long step(const char* name, long result) {
  if (result >= 0) return result;
  printf("%s %s\n", name, strerrorname_np(errno));
  exit(0);
}

static void* open_often(void* times) {
  for (int i = 0; i < atoi(times); ++i) {
    if (close(open("data.txt", O_RDONLY | O_CREAT, 0600)) != 0) dprintf(STDOUT_FILENO, "failed\n");
  }
  return NULL;
}

static void race(char* times) {
  const pid_t child = fork();
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) pthread_create(&threads[i], NULL, open_often, times);
  for (int i = 0; i < 4; ++i) pthread_join(threads[i], NULL);
  if (child != 0) wait(NULL);
}

int main(int argc, char** argv) {
  if (argc > 1) return race(argv[1]), 0;
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int listener = step("socket", socket(AF_INET, SOCK_STREAM, 0));
  step("listen",
       bind(listener, &address, size) || listen(listener, 1) || getsockname(listener, &address, &size) ? -1 : 0);
  const int client = step("socket", socket(AF_INET, SOCK_STREAM, 0));
  step("connect", connect(client, &address, size));
  const int server = step("accept", accept(listener, NULL, NULL));
  char bytes[8];
  const long sent = step("sendmsg", write(client, "12345678", 8));
  const long received = step("recvmsg", recv(server, bytes, 8, 0));
  const int file = step("openat", open("data.txt", O_RDWR | O_CREAT | O_TRUNC, 0600));
  const long written = step("write", write(file, "12345678", 8));
  step("fsync", fsync(file));
  const long got = step("read", pread(file, bytes, 8, 0));
  step("rename", rename("data.txt", "done.txt"));
  printf("ok %ld %ld %ld %ld\n", sent, received, written, got);
  return 0;
}
