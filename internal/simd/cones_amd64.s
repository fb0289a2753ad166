//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define FOUR(name, bits) \
	DATA name+0(SB)/8, bits; \
	DATA name+8(SB)/8, bits; \
	DATA name+16(SB)/8, bits; \
	DATA name+24(SB)/8, bits; \
	GLOBL name(SB), RODATA|NOPTR, $32

FOUR(two52<>, $0x4330000000000000)
FOUR(two84<>, $0x4530000000000000)
FOUR(two84and52<>, $0x4530000000100000)
FOUR(one<>, $0x3ff0000000000000)
FOUR(magnitude<>, $0x7fffffffffffffff)
FOUR(rounding<>, $0x3ce0000000000000)
FOUR(underflow<>, $0x0170000000000000)

#define NOT_GREATER $0x1a

// UNCLEAR is the opposite of isClear, for an edge. It overwrites Y7 and Y8.
#define UNCLEAR(edge, distance, result) \
	VADDPD (edge+Edges_Margin)(DI), Y2, Y7; \
	VANDPD Y12, distance, result; \
	VSUBPD Y1, result, Y8; \
	VANDPD Y12, Y8, Y8; \
	VMINPD Y8, result, result; \
	VCMPPD NOT_GREATER, Y7, result, result

// BLEND stores the lanes of a register that Y7 does not select.
#define BLEND(register, offset) \
	VBLENDVPD Y7, (offset)(DI), register, Y9; \
	VMOVUPD Y9, (offset)(DI)

// MOVE sets an edge to the slope in Y8, unless the lane is declined or its distance is within the spread.
#define MOVE(edge, distance) \
	VCMPPD NOT_GREATER, Y1, distance, Y7; \
	VORPD Y5, Y7, Y7; \
	BLEND(Y8, edge+Edges_Slope); \
	BLEND(Y2, edge+Edges_Margin); \
	BLEND(Y13, edge+Edges_Time); \
	BLEND(Y14, edge+Edges_Value)

// SIGNS appends the sign bits of a register to a result.
#define SIGNS(register, result) \
	VMOVMSKPD register, AX; \
	SHLQ $const_ConesPerBlock, result; \
	ORQ AX, result

// narrowConesAVX2 is narrowConesPortable, a block at a time, from the last to the first.
//
// func narrowConesAVX2(blocks []Cones, time int64, value, bound float64) (missed, emptied, declined uint64)
TEXT ·narrowConesAVX2(SB), NOSPLIT, $0-72
	MOVQ blocks_base+0(FP), SI
	MOVQ blocks_len+8(FP), DI
	LEAQ time+24(FP), AX
	VPBROADCASTQ (AX), Y13
	VBROADCASTSD value+32(FP), Y14
	VBROADCASTSD bound+40(FP), Y15
	VMOVUPD magnitude<>(SB), Y12
	VMOVUPD one<>(SB), Y11
	XORL R8, R8
	XORL R9, R9
	XORL R10, R10
	IMULQ $Cones__size, DI
	ADDQ SI, DI
	JMP next

loop:
	// AVX2 cannot convert 64 bits, so each half of the ticks becomes the mantissa of a float.
	VPSUBQ Cones_Time(DI), Y13, Y0
	VPSRLQ $32, Y0, Y1
	VPOR two84<>(SB), Y1, Y1
	VPBLENDD $0xaa, two52<>(SB), Y0, Y0
	VSUBPD two84and52<>(SB), Y1, Y1
	VADDPD Y0, Y1, Y1
	VDIVPD Y1, Y11, Y1

	VSUBPD Cones_Value(DI), Y14, Y0
	VMULPD Y1, Y0, Y0  // slope
	VMULPD Y1, Y15, Y1 // spread
	VANDPD Y12, Y0, Y2
	VADDPD Y1, Y2, Y2
	VMULPD rounding<>(SB), Y2, Y2
	VADDPD underflow<>(SB), Y2, Y2 // margin

	VSUBPD (Cones_Lower+Edges_Slope)(DI), Y0, Y3 // over the lower edge
	VMOVUPD (Cones_Upper+Edges_Slope)(DI), Y4
	VSUBPD Y0, Y4, Y4                            // under the upper edge
	UNCLEAR(Cones_Lower, Y3, Y5)
	UNCLEAR(Cones_Upper, Y4, Y6)
	VORPD Y6, Y5, Y5 // declined

	VMINPD Y3, Y4, Y6
	SIGNS(Y6, R8)
	VADDPD Y1, Y6, Y6
	SIGNS(Y6, R9)
	SIGNS(Y5, R10)

	VSUBPD Y1, Y0, Y8
	MOVE(Cones_Lower, Y3)
	VADDPD Y1, Y0, Y8
	MOVE(Cones_Upper, Y4)

next:
	SUBQ $Cones__size, DI
	CMPQ DI, SI
	JGE loop

	MOVQ R10, declined+64(FP)
	NOTQ R10
	ANDQ R10, R8
	ANDQ R10, R9
	MOVQ R8, missed+48(FP)
	MOVQ R9, emptied+56(FP)
	VZEROUPPER
	RET
