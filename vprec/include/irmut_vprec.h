/* The VPREC runtime of irmut. Link with libirmut_vprec.a or .so. Every function is safe with threads.
 * Unless irmut_vprec_configure comes first, the first call reads VFC_BACKENDS. */
#ifndef IRMUT_VPREC_H
#define IRMUT_VPREC_H

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces all settings with the defaults and then `options`, such as "--preset=binary16 --ftz".
 * Returns 0, or prints the problem on stderr, keeps the old settings and returns another value. */
int irmut_vprec_configure(const char *options);

float irmut_vprec_add_f32(float a, float b);
float irmut_vprec_sub_f32(float a, float b);
float irmut_vprec_mul_f32(float a, float b);
float irmut_vprec_div_f32(float a, float b);
float irmut_vprec_fma_f32(float a, float b, float c);

double irmut_vprec_add_f64(double a, double b);
double irmut_vprec_sub_f64(double a, double b);
double irmut_vprec_mul_f64(double a, double b);
double irmut_vprec_div_f64(double a, double b);
double irmut_vprec_fma_f64(double a, double b, double c);

float irmut_vprec_cast_f64_f32(double value);

/* Verificarlo's way to change a format while the program runs. A value outside its limits is fatal. */
typedef enum {
  INTERFLOP_SET_PRECISION_BINARY32 = 2,
  INTERFLOP_SET_PRECISION_BINARY64 = 3,
  INTERFLOP_SET_RANGE_BINARY32 = 4,
  INTERFLOP_SET_RANGE_BINARY64 = 5
} interflop_call_id;

void interflop_call(interflop_call_id request, int value);

#ifdef __cplusplus
}
#endif
#endif
