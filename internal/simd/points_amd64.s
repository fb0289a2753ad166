//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Both kernels need at least four points, and take four at a time. The last four may overlap those before.

DATA firstFour<>+0(SB)/8, $0
DATA firstFour<>+8(SB)/8, $1
DATA firstFour<>+16(SB)/8, $2
DATA firstFour<>+24(SB)/8, $3
GLOBL firstFour<>(SB), RODATA|NOPTR, $32

// REPEAT fills a vector with one word. x is the lower half of y.
#define REPEAT(word, x, y) \
	MOVQ word, DX \
	VMOVQ DX, x \
	VPBROADCASTQ x, y

// OVERLAP marks those of the last four points, which start at CX, that lie before AX.
#define OVERLAP(x, y) \
	SUBQ CX, AX \
	REPEAT(AX, x, y) \
	VPCMPGTQ firstFour<>(SB), y, y

// TOTAL takes in the four values in Y5, and their times. Adding x-x makes NaN of an infinity.
// Where a value is NaN, VMINPD and VMAXPD give their other operand.
#define TOTAL(at) \
	VSUBPD Y5, Y5, Y6 \
	VADDPD Y6, Y5, Y5 \
	VMINPD Y2, Y5, Y2 \
	VMAXPD Y3, Y5, Y3 \
	VCMPPD $7, Y5, Y5, Y6 \
	VANDPD Y6, Y5, Y5 \
	VPAND (DI)(at*8), Y6, Y7 \
	VADDPD Y5, Y0, Y0 \
	VPADDQ Y7, Y1, Y1 \
	VPSUBQ Y6, Y4, Y4

// COMBINE merges two sets of totals: Y0 to Y4, and a copy of them in another order.
#define COMBINE(order) \
	VPERMPD order, Y0, Y5 \
	VPERMPD order, Y1, Y6 \
	VPERMPD order, Y2, Y7 \
	VPERMPD order, Y3, Y8 \
	VPERMPD order, Y4, Y9 \
	VADDPD Y5, Y0, Y0 \
	VPADDQ Y6, Y1, Y1 \
	VMINPD Y7, Y2, Y2 \
	VMAXPD Y8, Y3, Y3 \
	VPADDQ Y9, Y4, Y4

// totalAVX2 keeps the sums of values in Y0, those of times in Y1, the extremes in Y2 and Y3, and the counts in Y4.
//
// func totalAVX2(totals *Totals, times *int64, values *float64, count int)
TEXT ·totalAVX2(SB), NOSPLIT, $0-32
	MOVQ totals+0(FP), BX
	MOVQ times+8(FP), DI
	MOVQ values+16(FP), SI
	MOVQ count+24(FP), CX
	SUBQ $4, CX
	XORQ AX, AX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	REPEAT($0x7ff0000000000000, X2, Y2) // +Inf
	REPEAT($0xfff0000000000000, X3, Y3) // -Inf
	VPXOR Y4, Y4, Y4

loop:
	VMOVUPD (SI)(AX*8), Y5
	TOTAL(AX)
	ADDQ $4, AX
	CMPQ AX, CX
	JLT loop

	OVERLAP(X5, Y5)
	VORPD (SI)(CX*8), Y5, Y5 // A mark is a NaN.
	TOTAL(CX)

	COMBINE($0x4e) // swaps the halves
	COMBINE($0xb1) // swaps neighbours
	VMOVSD X0, Totals_Sum(BX)
	VMOVQ X1, Totals_TimeSum(BX)
	VMOVSD X2, Totals_Low(BX)
	VMOVSD X3, Totals_High(BX)
	VMOVQ X4, Totals_Count(BX)
	VZEROUPPER
	RET

// SCORE puts the signed scores of four points in Y4. AVX2 cannot convert an int64, so each half of one
// becomes the mantissa of a float, and the two are added once their leading bits have been taken away.
#define SCORE(at) \
	VMOVDQU (DI)(at*8), Y5 \
	VPSUBQ Y8, Y5, Y5 \
	VPBLENDD $0x55, Y5, Y12, Y6 \
	VPSRLQ $32, Y5, Y5 \
	VPXOR Y13, Y5, Y5 \
	VSUBPD Y14, Y5, Y5 \
	VADDPD Y6, Y5, Y5 \
	VMULPD Y11, Y5, Y5 \
	VMOVUPD (SI)(at*8), Y4 \
	VSUBPD Y9, Y4, Y4 \
	VMULPD Y10, Y4, Y4 \
	VSUBPD Y5, Y4, Y4

// ABSOLUTE drops the signs in Y4, and turns what is not finite into -Inf. Adding x-x makes NaN of an infinity.
#define ABSOLUTE \
	VSUBPD Y4, Y4, Y5 \
	VANDPD Y7, Y4, Y4 \
	VADDPD Y5, Y4, Y4 \
	VMAXPD Y15, Y4, Y4

// OFFER ranks the scores in Y4, whose indexes are in Y3.
#define OFFER \
	VCMPPD $1, Y4, Y0, Y5 \
	VMINPD Y0, Y4, Y6 \
	VMAXPD Y4, Y0, Y0 \
	VMAXPD Y6, Y1, Y1 \
	VBLENDVPD Y5, Y3, Y2, Y2

// PLAYOFF merges two rankings: Y0 to Y2, and a copy of them in another order.
#define PLAYOFF(order) \
	VPERMPD order, Y0, Y4 \
	VPERMPD order, Y1, Y5 \
	VPERMPD order, Y2, Y3 \
	VMAXPD Y5, Y1, Y1 \
	OFFER

// farthestAVX2 keeps four rankings: the best scores in Y0, the second in Y1, and the indexes of the best in Y2.
//
// func farthestAVX2(line *Line, times *int64, values *float64, count int) (winner int, best, second float64)
TEXT ·farthestAVX2(SB), NOSPLIT, $0-56
	MOVQ line+0(FP), BX
	MOVQ times+8(FP), DI
	MOVQ values+16(FP), SI
	MOVQ count+24(FP), CX
	SUBQ $4, CX
	XORQ AX, AX
	VPBROADCASTQ Line_Time(BX), Y8
	VPBROADCASTQ Line_Value(BX), Y9
	VPBROADCASTQ Line_Run(BX), Y10
	VPBROADCASTQ Line_Rise(BX), Y11
	REPEAT($0x7fffffffffffffff, X7, Y7)   // all but the sign
	REPEAT($0x4330000000000000, X12, Y12) // 2^52
	REPEAT($0x4530000080000000, X13, Y13) // 2^84 + 2^63
	REPEAT($0x4530000080100000, X14, Y14) // the sum of those two
	REPEAT($0xfff0000000000000, X15, Y15) // -Inf
	VMOVAPD Y15, Y0
	VMOVAPD Y15, Y1
	VPXOR Y2, Y2, Y2

	// Until the loop ends, an index is that of the first of its four.
loop:
	SCORE(AX)
	ABSOLUTE
	REPEAT(AX, X3, Y3)
	OFFER
	ADDQ $4, AX
	CMPQ AX, CX
	JLT loop

	SCORE(CX)
	OVERLAP(X6, Y6)
	VORPD Y6, Y4, Y4 // A mark is a NaN.
	ABSOLUTE
	REPEAT(CX, X3, Y3)
	OFFER
	VPADDQ firstFour<>(SB), Y2, Y2

	PLAYOFF($0x4e) // swaps the halves
	PLAYOFF($0xb1) // swaps neighbours
	VMOVQ X2, winner+32(FP)
	VMOVSD X0, best+40(FP)
	VMOVSD X1, second+48(FP)
	VZEROUPPER
	RET
