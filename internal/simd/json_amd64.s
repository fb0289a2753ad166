//go:build !purego

#include "go_asm.h"
#include "splat_amd64.h"
#include "textflag.h"

// MATCH marks in Y2 and Y3 those of the 64 bytes in Y0 and Y1 that equal the bytes of want.
#define MATCH(want) \
	VPCMPEQB want, Y0, Y2 \
	VPCMPEQB want, Y1, Y3

// ALSO adds to those marks. It overwrites Y4.
#define ALSO(want) \
	VPCMPEQB want, Y0, Y4 \
	VPOR Y4, Y2, Y2 \
	VPCMPEQB want, Y1, Y4 \
	VPOR Y4, Y3, Y3

// STORE puts a bit for each mark in a field of the masks at DI.
#define STORE(field) \
	VPMOVMSKB Y2, AX \
	VPMOVMSKB Y3, BX \
	SHLQ $32, BX \
	ORQ BX, AX \
	MOVQ AX, field(DI)

// func classifyJSONAVX2(masks *JSONMasks, data *byte, count int)
TEXT ·classifyJSONAVX2(SB), NOSPLIT, $0-24
	MOVQ masks+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ count+16(FP), CX
	SPLAT($0x22, X5, Y5)   // quote
	SPLAT($0x5c, X6, Y6)   // backslash
	SPLAT($0x2c, X7, Y7)   // comma
	SPLAT($0x3a, X8, Y8)   // colon
	SPLAT($0x0a, X9, Y9)   // LF
	SPLAT($0x0d, X10, Y10) // CR
	SPLAT($0x09, X11, Y11) // tab
	SPLAT($0x20, X12, Y12) // space
	SPLAT($0x7b, X13, Y13) // opening brace
	SPLAT($0x7d, X14, Y14) // closing brace

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	MATCH(Y5)
	STORE(JSONMasks_Quotes)
	MATCH(Y6)
	STORE(JSONMasks_Backslashes)
	MATCH(Y7)
	ALSO(Y8)
	STORE(JSONMasks_Separators)
	MATCH(Y9)
	STORE(JSONMasks_Feeds)
	ALSO(Y10)
	ALSO(Y11)
	ALSO(Y12)
	STORE(JSONMasks_Blanks)

	// The bit of a space makes braces of square brackets.
	VPOR Y12, Y0, Y0
	VPOR Y12, Y1, Y1
	MATCH(Y13)
	STORE(JSONMasks_Opens)
	MATCH(Y14)
	STORE(JSONMasks_Closes)
	ADDQ $64, SI
	ADDQ $JSONMasks__size, DI
	DECQ CX
	JNZ loop
	VZEROUPPER
	RET

// WORD appends to DI those of the eight bytes at offset that the low byte of AX keeps, and drops that byte.
// R8 has the lowest bit of each byte.
#define WORD(offset) \
	PDEPQ R8, AX, BX \
	POPCNTQ BX, R9 \
	IMUL3Q $0xff, BX, BX \
	MOVQ offset(SI), R10 \
	PEXTQ BX, R10, R10 \
	MOVQ R10, (DI) \
	ADDQ R9, DI \
	SHRQ $8, AX

// func squeezeBMI(dst, data *byte, kept *uint64, count int)
TEXT ·squeezeBMI(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ kept+16(FP), DX
	MOVQ count+24(FP), CX
	MOVQ $0x0101010101010101, R8

stride:
	MOVQ (DX), AX
	CMPQ AX, $-1
	JEQ whole
	WORD(0)
	WORD(8)
	WORD(16)
	WORD(24)
	WORD(32)
	WORD(40)
	WORD(48)
	WORD(56)
	JMP next

whole:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	ADDQ $64, DI

next:
	ADDQ $64, SI
	ADDQ $8, DX
	DECQ CX
	JNZ stride
	VZEROUPPER
	RET
