/* What an optimised program has and demo.c lacks: vectors, memcpy, indirect and forwarded calls,
 * structs, threads, longjmp and errno. At full precision instrumenting it must change nothing. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 24
#define KEEP __attribute__((noinline))

typedef float float2 __attribute__((vector_size(8)));
typedef float float8 __attribute__((vector_size(32)));
typedef double double4 __attribute__((vector_size(32)));
typedef struct { int id; double position[3]; float mass; } Body;
typedef struct { double re, im; } Complex;

KEEP double dot(const double *a, const double *b, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

KEEP double norm(const double *v, int n) { return sqrt(dot(v, v, n)); }

KEEP void axpy(double *y, double a, const double *x, int n) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

/* Conjugate gradients. */
KEEP int solve(double a[N][N], const double *b, double *x) {
  double r[N], p[N], q[N];
  int steps = 0;
  memset(x, 0, sizeof r);
  memcpy(r, b, sizeof r);
  memcpy(p, r, sizeof r);
  for (double size = dot(r, r, N); norm(r, N) > 1e-12 && steps < 50; steps++) {
    for (int i = 0; i < N; i++) q[i] = dot(a[i], p, N);
    double alpha = size / dot(p, q, N), old = size;
    axpy(x, alpha, p, N);
    axpy(r, -alpha, q, N);
    size = dot(r, r, N);
    for (int i = 0; i < N; i++) p[i] = r[i] + size / old * p[i];
  }
  return steps;
}

KEEP double integrate(double (*f)(double), double from, double to) {
  double step = (to - from) / 64, sum = 0;
  for (int i = 0; i < 64; i++) sum += f(from + (i + 0.5) * step);
  return sum * step;
}

static double bell(double x) { return exp(-x * x / 2); }
static int by_size(const void *a, const void *b) { return (*(float *)a > *(float *)b) - (*(float *)a < *(float *)b); }
KEEP Complex square(Complex z) { return (Complex){z.re * z.re - z.im * z.im, 2 * z.re * z.im}; }
KEEP float2 halves(float2 v) { return v / (float2){3, 7} + v; }
KEEP double power(double x, int n) { return n ? x * power(x, n - 1) + 0.1 : 1; }

KEEP float lanes(float x) {
  float8 v = {1, 2, 3, 4, 5, 6, 7, 8};
  double4 w = {0.1, 0.2, 0.3, 0.4};
  v = v * x / (v + 0.5f);
  w = w * w - (double)x;
  return v[0] + v[7] + (float)(w[1] / w[3]);
}

static jmp_buf escape;
KEEP double give_up(double x) {
  if (x > 1) longjmp(escape, 1);
  return x;
}

static void *work(void *slot) {
  double *value = slot;
  for (int i = 0; i < 500; i++) *value = power(*value / 3, 2) + integrate(sin, 0, 1);
  return NULL;
}

int main(int argc, char **argv) {
  double a[N][N], b[N], x[N], results[4] = {0.1, 0.2, 0.3, 0.4};
  for (int i = 0; i < N; i++) {
    b[i] = cos(i * argc);
    for (int j = 0; j < N; j++) a[i][j] = 1.0 / (1 + i + j) + (i == j);
  }
  int steps = solve(a, b, x);
  printf("solve %d %a %a\n", steps, x[0], norm(x + 2, N - 2));

  double (*volatile curves[])(double) = {bell, sin, cbrt};
  for (int i = 0; i < 3; i++) printf("integral %a\n", integrate(curves[i], 0, 2.5));

  float samples[] = {2.5f, -1.25f, 9.1f, 0.3f, 4.4f}, *heap = malloc(sizeof samples);
  qsort(samples, 5, sizeof *samples, by_size);
  memcpy(heap, samples, sizeof samples);
  float2 pair = halves((float2){heap[1], heap[4]});
  printf("vectors %a %a %a\n", pair[0], pair[1], lanes(heap[argc]));
  free(heap);

  Body body = {7, {1.1, 2.2, 3.3}, 0.7f};
  Complex z = square((Complex){norm(body.position, 3), body.mass});
  printf("structs %a %a %La\n", z.re, z.im, (long double)z.re / 3);

  errno = 0;
  double huge = strtod("1e999", NULL);
  printf("errno %d %a\n", errno == ERANGE, huge);
  if (!setjmp(escape)) printf("%a\n", give_up(argc + 0.5));

  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, &results[i]);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  printf("threads %a %a\n", results[0], results[3]);
}
