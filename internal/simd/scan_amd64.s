//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "splat_amd64.h"

// SIGN_LENGTH turns a byte into 1 if it is a plus or a minus, which are two apart, and else into 0.
#define SIGN_LENGTH(r) \
	SUBL $0x2b, r \
	TESTB $~2, r \
	SETEQ r \
	MOVBLZX r, r

// LOAD_LAST_BYTES fills Y0 with the DX bytes before R13 as digit values, with zeros in front. It declines none, and too many.
#define LOAD_LAST_BYTES(most) \
	LEAL -1(DX), AX \
	CMPL AX, $most \
	JAE decline \
	VPXOR -32(R13), Y13, Y0 \
	VPAND (R10)(DX*1), Y0, Y0

// scanAVX2 reads one cell in each turn of its loop, from the 32 bytes that end with it.
//
//	DI   the next result          SI   the data
//	CX   the cells that are left  R8   the data, less the trim
//	BX   the next cell's bounds   R9   the stride in bytes
//	R10  lastBytes                R11  the trim plus one
//	R14  the exponent             R15  how many digits it has
//	Y14  the decimal mark, as it is once Y13 is taken off    Y13  the digit 0    Y12  the value 9
//	Y11 to Y9  the weights 10, 100 and 10^4
//	Y8   the bit that tells a letter's cases apart           Y7   the letter E, as it is once Y13 is taken off
//
// func scanAVX2(out *scientific, count int, cells *Cells, mark byte)
TEXT ·scanAVX2(SB), NOSPLIT, $8-25
	MOVQ out+0(FP), DI
	MOVQ count+8(FP), CX
	MOVQ cells+16(FP), DX
	MOVQ Cells_Data(DX), SI
	MOVQ Cells_Bounds(DX), BX
	MOVQ Cells_Stride(DX), R9
	SHLQ $2, R9
	MOVQ Cells_Trim(DX), R11
	MOVQ SI, R8
	SUBQ R11, R8
	INCQ R11
	LEAQ lastBytes<>(SB), R10
	MOVBLZX mark+24(FP), DX
	XORL $0x30, DX
	SPLAT(DX, X14, Y14)
	SPLAT($0x30, X13, Y13)
	SPLAT($9, X12, Y12)
	SPLAT($0x20, X8, Y8)
	SPLAT($0x75, X7, Y7)
	SPLAT8($0x010a010a010a010a, X11, Y11)
	SPLAT8($0x0001006400010064, X10, Y10)
	SPLAT8($0x0001271000012710, X9, Y9)

loop:
	// R13 is where the cell ends, and DX its length after any sign.
	MOVL (BX), DX
	MOVL 4(BX), R13
	MOVBLZX 1(SI)(DX*1), AX
	CMPB AX, $0x2d
	SETEQ scientific_IsNegative(DI)
	SIGN_LENGTH(AX)
	ADDL AX, DX
	ADDL R11, DX
	NEGL DX
	ADDL R13, DX
	ADDQ R8, R13
	LOAD_LAST_BYTES(32)
	XORL R14, R14
	XORL R15, R15
	VPOR Y8, Y0, Y1
	VPCMPEQB Y7, Y1, Y1
	VPMOVMSKB Y1, AX
	TESTL AX, AX
	JZ mantissa

	// R12 counts the bytes after the exponent's letter, and R15 those that are no sign: from one to three.
	// R12 is mostly what it was for the cell before. Taking it from the stack lets the processor go on without waiting.
	LZCNTL AX, AX
	CMPL AX, afterLetter-4(SP)
	JEQ exponent
	MOVL AX, afterLetter-4(SP)

exponent:
	MOVL afterLetter-4(SP), R12
	MOVL -4(R13), R14
	SUBQ R12, R13
	MOVBLZX (R13), AX
	SIGN_LENGTH(AX)
	MOVL R12, R15
	SUBL AX, R15
	LEAL -1(R15), AX
	CMPL AX, $3
	JAE decline

	// R14 gets the exponent: its digits, then pairs of them, then its value and sign.
	XORL $0x30303030, R14
	ANDL 28(R10)(R15*1), R14
	LEAL 0x76767676(R14), AX
	ORL R14, AX
	TESTL $0x80808080, AX
	JNZ decline
	IMULL $(10*256+1), R14
	SHRL $8, R14
	ANDL $0x00ff00ff, R14
	IMULL $(100*65536+1), R14
	SHRL $16, R14
	MOVL R14, AX
	NEGL AX
	CMPB (R13), $0x2d
	CMOVLEQ AX, R14

	// What is left is the mantissa.
	DECQ R13
	SUBL R12, DX
	DECL DX
	LOAD_LAST_BYTES(24)

mantissa:
	CMPL DX, $24
	JA decline

	// R12 counts the bytes after the last mark, and is 32 if there is none. The bytes before the mark move up into its place.
	VPCMPEQB Y14, Y0, Y1
	VPMOVMSKB Y1, AX
	LZCNTL AX, R12
	VPERM2I128 $0x08, Y0, Y0, Y1
	VPALIGNR $15, Y1, Y0, Y1
	VMOVDQU (R10)(R12*1), Y2
	VPBLENDVB Y2, Y0, Y1, Y0

	// All bytes must now be digits. The length and the places add up to 1 only for a mark with no digit.
	VPSUBUSB Y12, Y0, Y1
	VPTEST Y1, Y1
	JNZ decline
	ADDL R12, DX
	CMPL DX, $1
	JEQ decline

	// Pairs of digits, then fours, then eights. Of the three eights, the first must be below 1000.
	VPMADDUBSW Y11, Y0, Y0
	VPMADDWD Y10, Y0, Y0
	VPACKUSDW Y0, Y0, Y0
	VPMADDWD Y9, Y0, Y0
	VPEXTRD $1, X0, AX
	CMPL AX, $1000
	JAE decline
	IMULQ tenTo16<>(SB), AX
	VEXTRACTI128 $1, Y0, X0
	VMOVD X0, DX
	IMULQ $100000000, DX
	ADDQ DX, AX
	VPEXTRD $1, X0, DX
	ADDQ DX, AX

	MOVQ AX, scientific_Digits(DI)
	LEAL -32(R12), AX
	ORL R15, AX
	SETNE scientific_IsFraction(DI)
	ANDL $31, R12
	SUBL R12, R14
	MOVL R14, scientific_Power(DI)
	MOVB $1, scientific_IsRead(DI)

next:
	ADDQ R9, BX
	ADDQ $scientific__size, DI
	DECQ CX
	JNZ loop
	VZEROUPPER
	RET

decline:
	VPXOR X0, X0, X0
	VMOVDQU X0, (DI)
	JMP next

// The 32 bytes at offset n are a mask of the last n.
DATA lastBytes<>+32(SB)/8, $-1
DATA lastBytes<>+40(SB)/8, $-1
DATA lastBytes<>+48(SB)/8, $-1
DATA lastBytes<>+56(SB)/8, $-1
GLOBL lastBytes<>(SB), RODATA|NOPTR, $64

DATA tenTo16<>+0(SB)/8, $10000000000000000
GLOBL tenTo16<>(SB), RODATA|NOPTR, $8
