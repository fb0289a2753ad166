//go:build !purego

#include "textflag.h"

// EIGHT takes in eight values. Where one is NaN, VMINPD and VMAXPD give their other operand.
#define EIGHT(at) \
	VMOVUPD (at), Y4 \
	VMOVUPD 32(at), Y5 \
	VMINPD Y0, Y4, Y0 \
	VMINPD Y1, Y5, Y1 \
	VMAXPD Y2, Y4, Y2 \
	VMAXPD Y3, Y5, Y3

// minMaxAVX2 needs at least eight values. Y0 and Y1 hold the least so far, and Y2 and Y3 the greatest.
//
// func minMaxAVX2(values *float64, count int) (least, greatest float64)
TEXT ·minMaxAVX2(SB), NOSPLIT, $0-32
	MOVQ values+0(FP), SI
	MOVQ count+8(FP), CX
	LEAQ -64(SI)(CX*8), DI // The last eight, which may overlap those before.
	MOVQ $0x7ff0000000000000, AX // +Inf
	VMOVQ AX, X0
	VPBROADCASTQ X0, Y0
	VMOVAPD Y0, Y1
	MOVQ $0xfff0000000000000, AX // -Inf
	VMOVQ AX, X2
	VPBROADCASTQ X2, Y2
	VMOVAPD Y2, Y3

loop:
	EIGHT(SI)
	ADDQ $64, SI
	CMPQ SI, DI
	JB loop
	EIGHT(DI)

	// The eight candidates for each extreme become four, two and one.
	VMINPD Y0, Y1, Y0
	VMAXPD Y2, Y3, Y2
	VEXTRACTF128 $1, Y0, X1
	VEXTRACTF128 $1, Y2, X3
	VMINPD X0, X1, X0
	VMAXPD X2, X3, X2
	VUNPCKHPD X0, X0, X1
	VUNPCKHPD X2, X2, X3
	VMINSD X0, X1, X0
	VMAXSD X2, X3, X2
	VMOVSD X0, least+16(FP)
	VMOVSD X2, greatest+24(FP)
	VZEROUPPER
	RET

// sumIntegersAVX2 keeps four sums in Y0. Y1 is not zero once a value has changed on its way to an int32 and back.
//
// func sumIntegersAVX2(values *float64, fours int) (sum float64, ok bool)
TEXT ·sumIntegersAVX2(SB), NOSPLIT, $0-25
	MOVQ values+0(FP), SI
	MOVQ fours+8(FP), CX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	VMOVUPD (SI), Y2
	VADDPD Y2, Y0, Y0
	VCVTTPD2DQY Y2, X3
	VCVTDQ2PD X3, Y3
	VCMPPD $4, Y2, Y3, Y3 // not equal, which includes NaN
	VPOR Y3, Y1, Y1
	ADDQ $32, SI
	DECQ CX
	JNZ loop
	VEXTRACTF128 $1, Y0, X2
	VADDPD X2, X0, X0
	VHADDPD X0, X0, X0
	VMOVSD X0, sum+16(FP)
	VPTEST Y1, Y1
	SETEQ ok+24(FP)
	VZEROUPPER
	RET

// containsAVX2 compares the floats as integers. Y1 is not zero once one was equal.
//
// func containsAVX2(values *float64, fours int, bits uint64) bool
TEXT ·containsAVX2(SB), NOSPLIT, $0-25
	MOVQ values+0(FP), SI
	MOVQ fours+8(FP), CX
	VPBROADCASTQ bits+16(FP), Y0
	VPXOR Y1, Y1, Y1

loop:
	VPCMPEQQ (SI), Y0, Y2
	VPOR Y2, Y1, Y1
	ADDQ $32, SI
	DECQ CX
	JNZ loop
	VPTEST Y1, Y1
	SETNE ret+24(FP)
	VZEROUPPER
	RET
