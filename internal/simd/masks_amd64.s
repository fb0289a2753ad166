//go:build !purego

#include "splat_amd64.h"
#include "textflag.h"

// SPLAT_MARKS fills Y4 to Y7 with the delimiter in AX, LF, CR and the quote.
#define SPLAT_MARKS \
	SPLAT(AX, X4, Y4) \
	SPLAT($0x0a, X5, Y5) \
	SPLAT($0x0d, X6, Y6) \
	SPLAT($0x22, X7, Y7)

// EQUAL sets a bit of AX for each of the 64 bytes in Y0 and Y1 that equals those of want. It overwrites BX, Y2 and Y3.
#define EQUAL(want) \
	VPCMPEQB want, Y0, Y2 \
	VPCMPEQB want, Y1, Y3 \
	VPMOVMSKB Y2, AX \
	VPMOVMSKB Y3, BX \
	SHLQ $32, BX \
	ORQ BX, AX

// MASK stores the bits of EQUAL in the field of Masks that lies at offset from DI.
#define MASK(want, offset) \
	EQUAL(want) \
	MOVQ AX, offset(DI)

// func classifyAVX2(masks *Masks, data *byte, count int, delimiter byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-25
	MOVQ masks+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ count+16(FP), CX
	MOVBLZX delimiter+24(FP), AX
	SPLAT_MARKS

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

// POSITION stores DX plus the index of the lowest set bit of AX, and clears that bit.
// Past the last bit it stores garbage, which is not counted.
#define POSITION(offset) \
	TZCNTQ AX, BX \
	BLSRQ AX, AX \
	ADDL DX, BX \
	MOVL BX, offset(R9)

// POSITIONS stores the places of the set bits of AX at DI, and moves DI past them. It always stores eight
// and then four at a time, since a branch for each bit would often be mispredicted.
#define POSITIONS \
	POPCNTQ AX, R8 \
	MOVQ DI, R9 \
	LEAQ (DI)(R8*4), DI \
	POSITION(0) \
	POSITION(4) \
	POSITION(8) \
	POSITION(12) \
four: \
	POSITION(16) \
	POSITION(20) \
	POSITION(24) \
	POSITION(28) \
	ADDQ $16, R9 \
	TESTQ AX, AX \
	JNZ four

// positionsBMI returns how many places it has stored. DX is the place of the mask's lowest bit.
//
// func positionsBMI(dst *uint32, masks *uint64, count int, base uint32) int
TEXT ·positionsBMI(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ masks+8(FP), SI
	MOVQ count+16(FP), CX
	MOVL base+24(FP), DX

mask:
	MOVQ (SI), AX
	POSITIONS
	ADDL $64, DX
	ADDQ $8, SI
	DECQ CX
	JNZ mask
	SUBQ dst+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+32(FP)
	RET

// separatorsAVX2 is classifyAVX2 and positionsBMI in one loop. R10 counts the LFs.
// Y8 is not zero once there was a CR or a quote.
//
// func separatorsAVX2(dst *uint32, data *byte, count int, base uint32, delimiter byte) (found, feeds int, plain bool)
TEXT ·separatorsAVX2(SB), NOSPLIT, $0-49
	MOVQ dst+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ count+16(FP), CX
	MOVL base+24(FP), DX
	MOVBLZX delimiter+28(FP), AX
	SPLAT_MARKS
	VPXOR Y8, Y8, Y8
	XORL R10, R10

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPCMPEQB Y6, Y0, Y2
	VPCMPEQB Y6, Y1, Y3
	VPCMPEQB Y7, Y0, Y9
	VPCMPEQB Y7, Y1, Y10
	VPOR Y2, Y3, Y2
	VPOR Y9, Y10, Y9
	VPOR Y2, Y9, Y2
	VPOR Y2, Y8, Y8
	EQUAL(Y5)
	MOVQ AX, R11
	POPCNTQ AX, AX
	ADDQ AX, R10
	EQUAL(Y4)
	ORQ R11, AX
	POSITIONS
	ADDL $64, DX
	ADDQ $64, SI
	DECQ CX
	JNZ loop
	SUBQ dst+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, found+32(FP)
	MOVQ R10, feeds+40(FP)
	VPTEST Y8, Y8
	SETEQ plain+48(FP)
	VZEROUPPER
	RET
