// The source of the bitcode beside it: clang-N -O1 -g -fdebug-compilation-dir=. -c -emit-llvm sample.c
struct point { int x; double y; };
double weigh(struct point *points, int count, double (*scale)(double)) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += points[i].x > 3 ? scale(points[i].y) : points[i].y / 2;
  return sum;
}
