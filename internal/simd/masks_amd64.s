//go:build !purego

#include "textflag.h"

#define SPLAT(x, y) \
	VMOVD AX, x \
	VPBROADCASTB x, y

// MASK stores, at offset in the current Masks, where Y0 and Y1 equal the bytes of want.
#define MASK(want, offset) \
	VPCMPEQB want, Y0, Y2 \
	VPCMPEQB want, Y1, Y3 \
	VPMOVMSKB Y2, AX \
	VPMOVMSKB Y3, BX \
	SHLQ $32, BX \
	ORQ BX, AX \
	MOVQ AX, offset(DI)

// func classifyAVX2(masks *Masks, data *byte, count int, delimiter byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-25
	MOVQ masks+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ count+16(FP), CX
	MOVBLZX delimiter+24(FP), AX
	SPLAT(X4, Y4)
	MOVL $0x0a, AX
	SPLAT(X5, Y5)
	MOVL $0x0d, AX
	SPLAT(X6, Y6)
	MOVL $0x22, AX
	SPLAT(X7, Y7)

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	MASK(Y4, 0)
	MASK(Y5, 8)
	MASK(Y6, 16)
	MASK(Y7, 24)
	ADDQ $64, SI
	ADDQ $32, DI
	DECQ CX
	JNZ loop
	VZEROUPPER
	RET

// POSITION stores the lowest set bit of AX and clears it. Past the last bit it stores garbage, which is not counted.
#define POSITION(offset) \
	TZCNTQ AX, BX \
	BLSRQ AX, AX \
	ADDL DX, BX \
	MOVL BX, offset(R9)

// func positionsBMI(dst *uint32, masks *uint64, count int, base uint32) int
TEXT ·positionsBMI(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ masks+8(FP), SI
	MOVQ count+16(FP), CX
	MOVL base+24(FP), DX

mask:
	MOVQ (SI), AX
	POPCNTQ AX, R8
	MOVQ DI, R9
	LEAQ (DI)(R8*4), DI
	POSITION(0)
	POSITION(4)
	POSITION(8)
	POSITION(12)

four:
	POSITION(16)
	POSITION(20)
	POSITION(24)
	POSITION(28)
	ADDQ $16, R9
	TESTQ AX, AX
	JNZ four
	ADDL $64, DX
	ADDQ $8, SI
	DECQ CX
	JNZ mask
	SUBQ dst+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+32(FP)
	RET
