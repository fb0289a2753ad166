//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// addColumnsAVX2 is number.Sum.Plus on one row of four columns at a time, with zero in place of NaN.
// Y0 holds the totals, Y1 what they have lost, and Y2 the counts of NaN.
//
// func addColumnsAVX2(sums *Sums, starts *[SumColumns]*float64, count int)
TEXT ·addColumnsAVX2(SB), NOSPLIT, $0-24
	MOVQ sums+0(FP), DI
	MOVQ starts+8(FP), SI
	MOVQ count+16(FP), CX
	MOVQ 0(SI), R8
	MOVQ 8(SI), R9
	MOVQ 16(SI), R10
	MOVQ 24(SI), R11
	VMOVUPD Sums_Total(DI), Y0
	VMOVUPD Sums_Lost(DI), Y1
	VMOVDQU Sums_Missing(DI), Y2
	XORQ AX, AX

loop:
	VMOVSD (R8)(AX*8), X3
	VMOVSD (R10)(AX*8), X4
	VMOVHPD (R9)(AX*8), X3, X3
	VMOVHPD (R11)(AX*8), X4, X4
	VINSERTF128 $1, X4, Y3, Y3
	VCMPPD $3, Y3, Y3, Y4 // -1 for NaN
	VPSUBQ Y4, Y2, Y2
	VANDNPD Y3, Y4, Y3

	VADDPD Y3, Y0, Y4 // the new totals
	VSUBPD Y0, Y4, Y5 // what they have taken of the values
	VSUBPD Y5, Y4, Y6
	VSUBPD Y6, Y0, Y6
	VSUBPD Y5, Y3, Y3
	VADDPD Y3, Y6, Y6
	VADDPD Y6, Y1, Y1
	VMOVAPD Y4, Y0
	INCQ AX
	CMPQ AX, CX
	JLT loop

	VMOVUPD Y0, Sums_Total(DI)
	VMOVUPD Y1, Sums_Lost(DI)
	VMOVDQU Y2, Sums_Missing(DI)
	VZEROUPPER
	RET
