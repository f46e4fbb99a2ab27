/* Takes each released function of libirmut_vprec at its released type. */
#include <irmut_vprec.h>
#include <stdio.h>

int (*configure)(const char *) = irmut_vprec_configure;
float (*singles[])(float, float) = {irmut_vprec_add_f32, irmut_vprec_sub_f32, irmut_vprec_mul_f32, irmut_vprec_div_f32};
double (*doubles[])(double, double) = {irmut_vprec_add_f64, irmut_vprec_sub_f64, irmut_vprec_mul_f64, irmut_vprec_div_f64};
float (*fma_single)(float, float, float) = irmut_vprec_fma_f32;
double (*fma_double)(double, double, double) = irmut_vprec_fma_f64;
float (*cast)(double) = irmut_vprec_cast_f64_f32;
void (*request)(interflop_call_id, int) = interflop_call;
_Static_assert(INTERFLOP_SET_PRECISION_BINARY32 == 2 && INTERFLOP_SET_PRECISION_BINARY64 == 3 &&
               INTERFLOP_SET_RANGE_BINARY32 == 4 && INTERFLOP_SET_RANGE_BINARY64 == 5, "Verificarlo's numbers");

/* The header leaves out those that only instrumented code calls. */
void irmut_vprec_start(void), irmut_vprec_enter(void), irmut_vprec_exit(void), irmut_vprec_depth(void), irmut_vprec_unwind(void);
void (*hooks[])(void) = {irmut_vprec_start, irmut_vprec_enter, irmut_vprec_exit, irmut_vprec_depth, irmut_vprec_unwind};

int main(void) { printf("%f\n", irmut_vprec_div_f32(1, 3)); }
