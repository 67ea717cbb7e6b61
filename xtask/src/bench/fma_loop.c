// Prints the GFLOP/s of plain fused multiply-adds on THREADS threads, at the best of some tries.

#include <pthread.h>
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { LANES = 16, CHAINS = 16 };
#elif defined(__AVX__)
enum { LANES = 8, CHAINS = 12 };
#else
enum { LANES = 4, CHAINS = 20 };
#endif
enum { TRIPS = 1 << 23, TRIES = 20 };

typedef float vector __attribute__((vector_size(4 * LANES)));
static volatile float half = 0.5f;

static void *multiply_and_add(void *unused) {
  vector zero = {0}, factor = zero + half, chains[CHAINS];
  for (int chain = 0; chain < CHAINS; chain++) chains[chain] = zero + half;
  for (int trip = 0; trip < TRIPS; trip++) {
#pragma GCC unroll 20
    for (int chain = 0; chain < CHAINS; chain++) chains[chain] = chains[chain] * factor + factor;
  }
  volatile vector kept;
  for (int chain = 0; chain < CHAINS; chain++) kept = chains[chain];
  return unused;
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(void) {
  double best = 0;
  for (int attempt = 0; attempt < TRIES; attempt++) {
    pthread_t others[THREADS];
    double start = nanoseconds();
    for (int it = 1; it < THREADS; it++)
      if (pthread_create(&others[it], NULL, multiply_and_add, NULL)) return 1;
    multiply_and_add(NULL);
    for (int it = 1; it < THREADS; it++) pthread_join(others[it], NULL);
    double rate = 2.0 * LANES * CHAINS * TRIPS * THREADS / (nanoseconds() - start);
    if (rate > best) best = rate;
  }
  printf("%f\n", best);
}
