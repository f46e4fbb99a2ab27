/* Pointers into arrays, and leaving a site in other ways than by returning. */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

static volatile double one = 1;
static jmp_buf escape;

double first(double *v) { return *v; }
void leave(double x) { printf("inside %a\n", x / 3), longjmp(escape, 1); }

void wait_inside(double x, pthread_barrier_t *barrier) {
  pthread_barrier_wait(barrier);
  printf("thread %a\n", x / 3), fflush(stdout);
  pthread_barrier_wait(barrier);
}

void *thread(void *barrier) { return wait_inside(one, barrier), NULL; }

int main(int argc, char **argv) {
  double row[4] = {1, 2, 3, 4}, grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  struct { double before, inner[2], after; } record = {1, {2, 3}, 4};
  first(row + 2);
  first(&grid[argc][1]);
  first(record.inner);
  if (!setjmp(escape)) leave(one);
  printf("after %a\n", one / 3);

  pthread_barrier_t barrier;
  pthread_t other;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&other, NULL, thread, &barrier);
  pthread_barrier_wait(&barrier);
  double meanwhile = one / 3;
  pthread_barrier_wait(&barrier);
  pthread_join(other, NULL);
  printf("main %a\n", meanwhile);
}
