package main

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

// With cgo, glibc reserves 8 MiB of stack and 64 MiB of heap for each thread. Under ulimit -v that
// uses up what the Go runtime leaves, and the smallest scan crashes. The runtime starts threads
// before any Go code runs, hence a constructor.
__attribute__((constructor)) static void spare_address_space(void) {
#ifdef __GLIBC__
	struct rlimit limit;
	pthread_attr_t threads;
	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || pthread_attr_init(&threads) != 0) {
		return;
	}
	mallopt(M_ARENA_MAX, 1);
	pthread_attr_setstacksize(&threads, 2 << 20);
	pthread_setattr_default_np(&threads);
	pthread_attr_destroy(&threads);
#endif
}
*/
import "C"
