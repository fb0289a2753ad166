//go:build !purego

#include "textflag.h"

// func greatestUnsignedAVX2(values *int32, eights int) uint32
TEXT ·greatestUnsignedAVX2(SB), NOSPLIT, $0-20
	MOVQ values+0(FP), SI
	MOVQ eights+8(FP), CX
	VPXOR Y0, Y0, Y0

loop:
	VPMAXUD (SI), Y0, Y0
	ADDQ $32, SI
	DECQ CX
	JNZ loop

	// The eight candidates become four, two and one.
	VEXTRACTI128 $1, Y0, X1
	VPMAXUD X1, X0, X0
	VPSRLDQ $8, X0, X1
	VPMAXUD X1, X0, X0
	VPSRLDQ $4, X0, X1
	VPMAXUD X1, X0, X0
	VMOVD X0, AX
	MOVL AX, ret+16(FP)
	VZEROUPPER
	RET
