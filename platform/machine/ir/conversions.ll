; The conversions of `half` and `bfloat` that generated code calls, and that GCC's library lacks on some targets.

declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.umin.i64(i64, i64)

; Rounds the bits of a double to the nearest of a 16-bit format, and ties to even.
define internal i16 @narrow(i64 %bits, i64 %fraction_bits, i64 %bias) nounwind noinline {
  %top = lshr i64 %bits, 48
  %sign = and i64 %top, 32768
  %magnitude = and i64 %bits, 9223372036854775807
  %fraction = and i64 %bits, 4503599627370495
  %dropped = sub i64 52, %fraction_bits
  %unit = shl i64 1, %fraction_bits
  %infinity = sub i64 32768, %unit

  ; A signalling NaN stays so if it can. Libraries differ in that, so LLVM is not to be blamed for it.
  %quiet = lshr i64 %unit, 1
  %payload = lshr i64 %fraction, %dropped
  %is_lost = icmp eq i64 %payload, 0
  %kept_payload = select i1 %is_lost, i64 %quiet, i64 %payload
  %nan = or i64 %infinity, %kept_payload

  %old_exponent = lshr i64 %magnitude, 52
  %unbiased = sub i64 %old_exponent, 1023
  %exponent = add i64 %unbiased, %bias
  %normal_exponent = call i64 @llvm.smax.i64(i64 %exponent, i64 1)
  %shortfall = sub i64 %normal_exponent, %exponent
  %whole_shift = add i64 %dropped, %shortfall
  %shift = call i64 @llvm.umin.i64(i64 %whole_shift, i64 62)
  %significand = or i64 %fraction, 4503599627370496
  %truncated = lshr i64 %significand, %shift
  %is_odd = and i64 %truncated, 1
  %unshift = sub i64 62, %shift
  %nearly_half = lshr i64 2305843009213693951, %unshift
  %increment = add i64 %nearly_half, %is_odd
  %raised = add i64 %significand, %increment
  %rounded = lshr i64 %raised, %shift
  ; The leading one of the significand adds the rest of the exponent.
  %binade = sub i64 %normal_exponent, 1
  %base = shl i64 %binade, %fraction_bits
  %unbounded = add i64 %base, %rounded
  %number = call i64 @llvm.umin.i64(i64 %unbounded, i64 %infinity)

  %is_nan = icmp ugt i64 %magnitude, 9218868437227405312
  %unsigned = select i1 %is_nan, i64 %nan, i64 %number
  %signed = or i64 %unsigned, %sign
  %result = trunc i64 %signed to i16
  ret i16 %result
}

; The bits of a double that rounds to 16 bits as %x does: lost bits stick, and the exponent saturates.
define internal i64 @shorten(fp128 %x) nounwind noinline {
  %bits = bitcast fp128 %x to i128
  %high.wide = lshr i128 %bits, 64
  %high = trunc i128 %high.wide to i64
  %low = trunc i128 %bits to i64
  %sign = and i64 %high, -9223372036854775808
  %top = lshr i64 %high, 48
  %old_exponent = and i64 %top, 32767
  %rebiased = sub i64 %old_exponent, 15360
  %above = call i64 @llvm.smax.i64(i64 %rebiased, i64 0)
  %finite = call i64 @llvm.umin.i64(i64 %above, i64 2046)
  %is_special = icmp eq i64 %old_exponent, 32767
  %exponent = select i1 %is_special, i64 2047, i64 %finite
  %exponent.placed = shl i64 %exponent, 52
  %fraction = and i64 %high, 281474976710655
  %fraction.placed = shl i64 %fraction, 4
  %sticky = call i64 @llvm.umin.i64(i64 %low, i64 1)
  %head = or i64 %sign, %exponent.placed
  %tail = or i64 %fraction.placed, %sticky
  %result = or i64 %head, %tail
  ret i64 %result
}

; The bits of %x as a double. RISC-V's own conversion would drop a NaN's sign and payload.
define internal i64 @lengthen(float %x) nounwind noinline {
  %double = fpext float %x to double
  %number = bitcast double %double to i64
  %bits = bitcast float %x to i32
  %wide = sext i32 %bits to i64
  %payload = shl i64 %wide, 29
  %nan = or i64 %payload, 9218868437227405312
  %is_nan = fcmp uno float %x, %x
  %result = select i1 %is_nan, i64 %nan, i64 %number
  ret i64 %result
}

define float @__extendhfsf2(half %x) nounwind {
  %bits = bitcast half %x to i16
  %wide = sext i16 %bits to i32
  %sign = and i32 %wide, -2147483648
  %magnitude = and i32 %wide, 32767
  %placed = shl i32 %magnitude, 13
  %small = bitcast i32 %placed to float
  ; Times 2^112, which makes up for the other bias.
  %scaled = fmul float %small, 0x46F0000000000000
  %number = bitcast float %scaled to i32
  %special = or i32 %placed, 2139095040
  %is_special = icmp uge i32 %magnitude, 31744
  %unsigned = select i1 %is_special, i32 %special, i32 %number
  %signed = or i32 %unsigned, %sign
  %result = bitcast i32 %signed to float
  ret float %result
}

define half @__truncsfhf2(float %x) nounwind {
  %double = call i64 @lengthen(float %x)
  %bits = call i16 @narrow(i64 %double, i64 10, i64 15)
  %result = bitcast i16 %bits to half
  ret half %result
}

define half @__truncdfhf2(double %x) nounwind {
  %double = bitcast double %x to i64
  %bits = call i16 @narrow(i64 %double, i64 10, i64 15)
  %result = bitcast i16 %bits to half
  ret half %result
}

define half @__trunctfhf2(fp128 %x) nounwind {
  %double = call i64 @shorten(fp128 %x)
  %bits = call i16 @narrow(i64 %double, i64 10, i64 15)
  %result = bitcast i16 %bits to half
  ret half %result
}

define bfloat @__truncsfbf2(float %x) nounwind {
  %double = call i64 @lengthen(float %x)
  %bits = call i16 @narrow(i64 %double, i64 7, i64 127)
  %result = bitcast i16 %bits to bfloat
  ret bfloat %result
}

define bfloat @__truncdfbf2(double %x) nounwind {
  %double = bitcast double %x to i64
  %bits = call i16 @narrow(i64 %double, i64 7, i64 127)
  %result = bitcast i16 %bits to bfloat
  ret bfloat %result
}

define bfloat @__trunctfbf2(fp128 %x) nounwind {
  %double = call i64 @shorten(fp128 %x)
  %bits = call i16 @narrow(i64 %double, i64 7, i64 127)
  %result = bitcast i16 %bits to bfloat
  ret bfloat %result
}
