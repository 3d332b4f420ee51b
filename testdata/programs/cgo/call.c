#include <pthread.h>

#include "_cgo_export.h"

void here(void) {
#ifdef __x86_64__
	// Optimised C may keep anything in the frame pointer's register.
	register long junk __asm__("rbp") = 0xbad;
	__asm__ volatile("" : "+r"(junk));
	callback();
	__asm__ volatile("" : "+r"(junk));
#else
	callback();
#endif
}

static void *start(void *unused) {
	here();
	return unused;
}

void elsewhere(void) {
	pthread_t thread;
	pthread_create(&thread, 0, start, 0);
	pthread_join(thread, 0);
}
